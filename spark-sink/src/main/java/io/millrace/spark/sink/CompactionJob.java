package io.millrace.spark.sink;

import io.millrace.core.table.Table;
import io.millrace.spark.source.SparkTaskRunner;
import org.apache.spark.sql.SparkSession;

/** Compaction on the cluster. */
public final class CompactionJob {
  private CompactionJob() {}

  /** Compacts the whole table fully, and commits the result. */
  public static void run(SparkSession spark, Table table) {
    table.compact(new SparkTaskRunner(spark));
  }
}
