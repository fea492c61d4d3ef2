package io.millrace.spark;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.spark.catalog.NamedWarehouse;
import io.millrace.spark.table.Definitions;
import io.millrace.spark.table.Names;
import io.millrace.spark.table.SparkTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.jdk.javaapi.CollectionConverters;

/** A table that is named as in SQL. */
record NamedTarget(NamedWarehouse catalog, Identifier ident, Options options) implements Target {
  private static final String CATALOG_SETTING = "spark.sql.catalog.";

  /** Empty unless the text is a name in a Millrace catalog, given or current. */
  static Optional<Target> of(String text, Options options) {
    SparkSession spark = SparkSession.active();
    Map<String, String> settings = CollectionConverters.asJava(spark.conf().getAll());
    List<String> parts = Names.parse(text).orElse(List.of());
    boolean qualified = parts.size() > 1 && settings.containsKey(CATALOG_SETTING + parts.get(0));
    String name = qualified ? parts.get(0) : spark.catalog().currentCatalog();
    if (parts.isEmpty()
        || !MillraceCatalog.class.getName().equals(settings.get(CATALOG_SETTING + name))) {
      return Optional.empty();
    }
    // A catalog has no state but its settings, so a second instance serves as well as Spark's.
    NamedWarehouse catalog = NamedWarehouse.open(name, catalogOptions(settings, name));
    List<String> inCatalog = qualified ? parts.subList(1, parts.size()) : parts;
    return Optional.of(
        new NamedTarget(
            catalog,
            catalog.names().resolve(inCatalog, catalog.names().currentDatabase()),
            options));
  }

  @Override
  public String name() {
    return catalog.names().qualified(ident);
  }

  @Override
  public Table create(TableDefinition definition) {
    catalog.requireWritable("create table " + name());
    return catalog
        .warehouse()
        .createTable(catalog.names().dataTableName(ident), definition)
        .map(Table::of)
        .or(() -> catalog.findTable(ident))
        .orElseThrow(this::missing);
  }

  @Override
  public Optional<SupportsRead> find(Options travel) {
    return catalog.find(ident, travel);
  }

  @Override
  public MillraceException missing() {
    return new MillraceException(
        "There is no table %s. Check the name; a relative path must begin with './'."
            .formatted(name()));
  }

  @Override
  public void save(Save save) {
    if (save.changesExistingTable()
        && catalog.find(ident, Options.EMPTY).orElse(null) instanceof SparkTable table) {
      // Unlike saveAsTable, this keeps the table's definition when it overwrites.
      save.into(name(), table.stored());
      return;
    }
    DataFrameWriter<Row> writer =
        save.data()
            .write()
            .format(Definitions.PROVIDER)
            .options(save.options().asMap())
            .mode(save.mode());
    if (!save.partitionColumns().isEmpty()) {
      writer = writer.partitionBy(save.partitionColumns().toArray(String[]::new));
    }
    writer.saveAsTable(name());
  }

  private static CaseInsensitiveStringMap catalogOptions(Map<String, String> all, String name) {
    String prefix = CATALOG_SETTING + name + ".";
    return new CaseInsensitiveStringMap(
        all.keySet().stream()
            .filter(key -> key.startsWith(prefix))
            .collect(Collectors.toMap(key -> key.substring(prefix.length()), all::get)));
  }
}
