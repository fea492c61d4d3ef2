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
      -- A stream follows the table commit by commit. This one replays its history, with each row's kind.
      spark.readStream().option("scan.snapshot-id", 1).table("`orders$audit_log`")
          .withColumnRenamed("rowkind", "kind")
          .writeStream().format("millrace").option("checkpointLocation", checkpoint)
          .trigger(Trigger.AvailableNow()).toTable("order_changes")""";

  static final Statement RESULT = new Statement(1, "", "SELECT * FROM order_changes");

  private DemoStream() {}

  static void run(SparkSession spark, Path checkpoint)
      throws TimeoutException, StreamingQueryException {
    spark
        .readStream()
        .option("scan.snapshot-id", 1)
        .table("`orders$audit_log`")
        .withColumnRenamed("rowkind", "kind")
        .writeStream()
        .format("millrace")
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow())
        .toTable("order_changes")
        .awaitTermination();
  }
}
