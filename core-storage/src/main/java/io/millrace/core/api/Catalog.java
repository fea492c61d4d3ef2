package io.millrace.core.api;

import io.millrace.core.catalog.Warehouse;
import io.millrace.core.io.ReadOnlyStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.table.TableName;
import java.util.List;
import java.util.Optional;

/** The databases and tables in one warehouse directory. It caches nothing. */
public final class Catalog {
  public static final String DEFAULT_DATABASE = Warehouse.DEFAULT_DATABASE;

  private final String name;
  private final boolean isReadOnly;
  private final Storage storage;
  private final Warehouse warehouse;

  public Catalog(String name, Location root, Options options, Stores stores) {
    this.name = name;
    isReadOnly = options.get(CatalogOptions.READ_ONLY);
    storage = isReadOnly ? new ReadOnlyStorage(stores.storage, name) : stores.storage;
    warehouse = new Warehouse(storage, root);
  }

  /** Refuses an action, such as "drop table t", if the catalog is read-only. */
  public void requireWritable(String action) {
    if (isReadOnly) {
      throw StorageException.readOnly(action, name);
    }
  }

  public List<String> databases() {
    return warehouse.databases();
  }

  public boolean databaseExists(String database) {
    return warehouse.databaseExists(database);
  }

  /** False if it exists already. */
  public boolean createDatabase(String database) {
    return warehouse.createDatabase(database);
  }

  /** Drops its tables too. */
  public void dropDatabase(String database) {
    warehouse.dropDatabase(database);
  }

  public List<TableName> tables(String database) {
    return warehouse.tables(database).stream()
        .map(table -> new TableName(database, table))
        .toList();
  }

  /** Does not open the table, whose schema may be damaged. */
  public boolean tableExists(TableName table) {
    return warehouse.tableExists(table);
  }

  public Optional<Table> findTable(TableName table) {
    return warehouse.findTable(table).map(Table::of);
  }

  /** Empty if it exists already. */
  public Optional<Table> createTable(TableName table, TableDefinition definition) {
    return warehouse.createTable(table, definition).map(Table::of);
  }

  /** Where a table of this name belongs, whether or not it or its database exists. */
  public TableSite siteOf(TableName table) {
    return new TableSite(storage, warehouse.placeOf(table), table.toString());
  }

  /** Deletes its files too; false if there is none. */
  public boolean dropTable(TableName table) {
    return warehouse.dropTable(table);
  }

  /** False if {@code to} exists already. */
  public boolean renameTable(TableName from, TableName to) {
    return warehouse.renameTable(from, to);
  }
}
