package io.millrace.benchmarks.harness;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A way for Spark to reach the workload's table. */
public enum Engine {
  MILLRACE("io.millrace.spark.MillraceCatalog", null),
  PAIMON(
      "org.apache.paimon.spark.SparkCatalog",
      "org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions"),
  DELTA(
      "org.apache.spark.sql.delta.catalog.DeltaCatalog", "io.delta.sql.DeltaSparkSessionExtension"),
  ICEBERG(
      "org.apache.iceberg.spark.SparkCatalog",
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"),
  /** Spark's own reader, on files that hold the merged result. */
  PARQUET(null, null);

  private final @Nullable String catalogClass;
  private final @Nullable String extensionClass;

  Engine(@Nullable String catalogClass, @Nullable String extensionClass) {
    this.catalogClass = catalogClass;
    this.extensionClass = extensionClass;
  }

  /** Whether it has jars and a catalog of its own, and so reads and writes tables. */
  public boolean hasCatalog() {
    return catalogClass != null;
  }

  /** Whether it reads and writes key tables in Paimon's format. */
  public boolean hasPaimonFormat() {
    return this == MILLRACE || this == PAIMON;
  }

  boolean isOnClassPath() {
    return catalogClass != null
        && ClassLoader.getSystemResource(catalogClass.replace('.', '/') + ".class") != null;
  }

  public String warehouseSetting() {
    return "spark.sql.catalog." + this + ".warehouse";
  }

  /** Makes known a table that an earlier JVM left in the warehouse. */
  public void attach(SparkSession spark, String table) {
    if (this == DELTA) {
      // Spark's catalog, which Delta's wraps, forgets its tables with the JVM.
      String location = spark.conf().get("spark.sql.warehouse.dir") + "/" + table;
      spark.sql(
          "CREATE TABLE %s USING delta LOCATION '%s'"
              .formatted(table, location.replace("'", "\\'")));
    }
  }

  /** The settings that make this engine Spark's default catalog. */
  Map<String, String> sparkSettings(Path warehouse) {
    Map<String, String> settings = new HashMap<>();
    if (catalogClass != null && this == DELTA) {
      // Delta's catalog works only as a wrapper of Spark's own.
      settings.put("spark.sql.catalog.spark_catalog", catalogClass);
      settings.put("spark.sql.warehouse.dir", warehouse.toString());
      settings.put("spark.sql.parquet.compression.codec", "zstd");
      // Like the shuffle's partitions: its default of 50 is for a cluster, and would slow Delta.
      settings.put("spark.databricks.delta.snapshotPartitions", String.valueOf(Worker.CORES));
    } else if (catalogClass != null) {
      settings.put("spark.sql.catalog." + this, catalogClass);
      settings.put(warehouseSetting(), warehouse.toString());
      settings.put("spark.sql.defaultCatalog", toString());
    }
    if (this == ICEBERG) {
      settings.put("spark.sql.catalog.iceberg.type", "hadoop");
      settings.put("spark.sql.catalog.iceberg.default-namespace", "default");
    }
    if (extensionClass != null) {
      settings.put("spark.sql.extensions", extensionClass);
    }
    return settings;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
