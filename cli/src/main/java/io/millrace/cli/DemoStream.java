package io.millrace.cli;

import java.nio.file.Path;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** The step of the demo that SQL has no words for. */
final class DemoStream {
  /** What {@link #run} does, as the demo shows it. */
  static final String TEXT =
      """
      -- A stream follows the table commit by commit. This one replays its changes into a copy.
      spark.readStream().option("startingVersion", 1).table("`orders$changes`")
          .drop("_commit_version", "_commit_timestamp")
          .writeStream().option("primary-key", "id").option("write.operation-column", "_change_type")
          .format("millrace").option("checkpointLocation", checkpoint)
          .trigger(Trigger.AvailableNow()).start("orders_copy")""";

  static final Statement RESULT =
      new Statement(1, "", "SELECT id, customer AS copied, status FROM orders_copy ORDER BY id");

  private DemoStream() {}

  static void run(SparkSession spark, Path checkpoint)
      throws TimeoutException, StreamingQueryException {
    spark
        .readStream()
        .option("startingVersion", 1)
        .table("`orders$changes`")
        .drop("_commit_version", "_commit_timestamp")
        .writeStream()
        .option("primary-key", "id")
        .option("write.operation-column", "_change_type")
        .format("millrace")
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .start("orders_copy")
        .awaitTermination();
  }
}
