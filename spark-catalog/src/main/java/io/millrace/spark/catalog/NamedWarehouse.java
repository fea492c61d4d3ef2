package io.millrace.spark.catalog;

import static io.millrace.core.options.CatalogOptions.METASTORE;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.catalog.Warehouse;
import io.millrace.core.io.ReadOnlyStorage;
import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.ForeignOptions;
import io.millrace.core.options.IdleOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.Scope;
import io.millrace.core.tier.TierRules;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableName;
import io.millrace.spark.table.TableSite;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A warehouse under the name of its Spark catalog.
 *
 * @param options all settings under {@code spark.sql.catalog.NAME}
 */
public record NamedWarehouse(CatalogNames names, Warehouse warehouse, Options options)
    implements CatalogTables {
  private static final String WAREHOUSE = CatalogOptions.WAREHOUSE.key();

  /** Reads the settings under {@code spark.sql.catalog.NAME}. */
  public static NamedWarehouse open(String name, CaseInsensitiveStringMap options) {
    String prefix = "spark.sql.catalog." + name + ".";
    Options all =
        ForeignOptions.respelled(new Options(options.asCaseSensitiveMap()), Scope.CATALOG);
    IdleOptions.refuse("open catalog '" + name + "'", all.asMap().keySet(), Scope.CATALOG);
    String location = options.getOrDefault(WAREHOUSE, "").strip();
    if (location.isEmpty()) {
      throw new MillraceException(
          "Catalog '%s' has no warehouse. Set '%s' to the directory that holds its tables."
              .formatted(name, prefix + WAREHOUSE));
    }
    for (String key : options.keySet()) {
      // Paimon's settings that would change which tables there are, or how new ones behave.
      if (key.startsWith("table-default.")
          || (key.equals(METASTORE.key())
              && !METASTORE.defaultValue().equals(METASTORE.parse(options.get(key))))) {
        throw new UnsupportedFeatureException(
            "open catalog '" + name + "'",
            "the setting '" + prefix + key + "'",
            "Remove it: tables are found in the warehouse, and hold their own properties.");
      }
    }
    Location root = Locations.qualify(location, all);
    BackgroundTiering.ofApplication()
        .serve(root, TierRules.ofCatalog("catalog '" + name + "'", root, all));
    return new NamedWarehouse(new CatalogNames(name), new Warehouse(storage(name, all), root), all);
  }

  /** The same warehouse, reached with the settings that Hadoop and the session have now. */
  public NamedWarehouse reconnected() {
    return new NamedWarehouse(
        names, warehouse.reachedBy(storage(names.catalog(), options)), options);
  }

  private static Storage storage(String name, Options options) {
    Storage storage = SessionStores.storage(options);
    return options.get(CatalogOptions.READ_ONLY) ? new ReadOnlyStorage(storage, name) : storage;
  }

  @Override
  public void requireWritable(String action) {
    if (options.get(CatalogOptions.READ_ONLY)) {
      throw StorageException.readOnly(action, names.catalog());
    }
  }

  @Override
  public boolean databaseExists(String database) {
    return warehouse.databaseExists(database);
  }

  @Override
  public List<TableName> tableNames(String database) {
    return warehouse.tables(database).stream()
        .map(table -> new TableName(database, table))
        .toList();
  }

  @Override
  public Optional<Table> open(TableName name) {
    return warehouse.findTable(name).map(Table::of);
  }

  @Override
  public <T> T add(TableName name, Function<TableSite, T> maker) {
    return maker.apply(siteOf(name));
  }

  public TableSite siteOf(TableName name) {
    return new TableSite(warehouse.storage(), warehouse.placeOf(name), name.toString());
  }
}
