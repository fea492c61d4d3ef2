package io.millrace.spark.table;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.options.SplitOptions;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table of Spark's session catalog. */
public final class RegisteredTable extends SparkTable {
  private final Options registered;

  /** The options {@code registered} are those of its entry in the metastore. */
  public RegisteredTable(String name, Table table, Options travel, Options registered) {
    super(name, table, travel);
    this.registered = registered;
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = super.properties();
    if (registered.text(TableCatalog.PROP_LOCATION).isPresent()) {
      properties.remove(TableCatalog.PROP_IS_MANAGED_LOCATION);
      properties.put(TableCatalog.PROP_EXTERNAL, "true");
    }
    return properties;
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    String key = SplitOptions.BY_BUCKET.key();
    Map<String, String> forced =
        registered.text(key).map(mode -> Map.of(key, mode)).orElse(Map.of());
    return super.newScanBuilder(
        new CaseInsensitiveStringMap(
            new Options(options.asCaseSensitiveMap()).with(forced).asMap()));
  }
}
