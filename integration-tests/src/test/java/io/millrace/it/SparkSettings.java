package io.millrace.it;

import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** The settings that every Spark in these tests has, in whichever process it runs. */
final class SparkSettings {
  private SparkSettings() {}

  static SparkSession.Builder builder(Path scratch) {
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.ui.enabled", false)
        // Or tasks ask the driver for every class name that generated code might mean.
        .config("spark.sql.artifact.isolation.enabled", false)
        // Tests repeat their queries on many tables, and Spark keeps only 100 compiled classes.
        .config("spark.sql.codegen.cache.maxEntries", 2000)
        .config("spark.sql.shuffle.partitions", 2)
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.warehouse.dir", scratch.resolve("spark").toString());
  }
}
