package io.millrace.spark.catalog;

import static io.millrace.core.options.CatalogOptions.METASTORE;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Catalog;
import io.millrace.core.api.Table;
import io.millrace.core.api.TableSite;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.options.ForeignOptions;
import io.millrace.core.options.OptionCheck;
import io.millrace.core.options.Options;
import io.millrace.core.options.Scope;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A warehouse under the name of its Spark catalog.
 *
 * @param options all settings under {@code spark.sql.catalog.NAME}
 */
public record NamedWarehouse(CatalogNames names, Location root, Options options, Catalog warehouse)
    implements CatalogTables {
  private static final String WAREHOUSE = CatalogOptions.WAREHOUSE.key();

  /** Reads the settings under {@code spark.sql.catalog.NAME}. */
  public static NamedWarehouse open(String name, CaseInsensitiveStringMap options) {
    String prefix = "spark.sql.catalog." + name + ".";
    Options all =
        ForeignOptions.respelled(new Options(options.asCaseSensitiveMap()), Scope.CATALOG);
    OptionCheck.CATALOG.require("open catalog '" + name + "'", all.asMap());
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
    SessionStores.tiering().serve(name, root, all);
    return connect(name, root, all);
  }

  /** The same warehouse, reached with the settings that Hadoop and the session have now. */
  public NamedWarehouse reconnected() {
    return connect(names.catalog(), root, options);
  }

  private static NamedWarehouse connect(String name, Location root, Options options) {
    return new NamedWarehouse(
        new CatalogNames(name),
        root,
        options,
        new Catalog(name, root, options, SessionStores.of(options)));
  }

  @Override
  public void requireWritable(String action) {
    warehouse.requireWritable(action);
  }

  @Override
  public boolean databaseExists(String database) {
    return warehouse.databaseExists(database);
  }

  @Override
  public List<TableName> tableNames(String database) {
    return warehouse.tables(database);
  }

  @Override
  public Optional<Table> open(TableName name) {
    return warehouse.findTable(name);
  }

  @Override
  public <T> T add(TableName name, Function<TableSite, T> maker) {
    return maker.apply(warehouse.siteOf(name));
  }
}
