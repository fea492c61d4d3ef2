package io.millrace.it;

import static org.apache.spark.sql.functions.expr;

import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;

/** The example of docs/debezium.md: Debezium's events into a table, and its changes into sums. */
final class ChangeDataPipeline {
  private ChangeDataPipeline() {}

  /** {@code columns} are those of the source's table. The second query follows the first. */
  static List<StreamingQuery> start(
      SparkSession spark, String columns, String events, String checkpoints)
      throws TimeoutException, StreamingQueryException {
    String envelope =
        "op STRING, before STRUCT<%1$s>, after STRUCT<%1$s>, source STRUCT<lsn BIGINT>";
    StreamingQuery orders =
        spark
            .readStream()
            .schema(envelope.formatted(columns))
            .json(events)
            .selectExpr("coalesce(after, before) AS image", "source.lsn", "op")
            .select("image.*", "lsn", "op")
            .writeStream()
            .option("primary-key", "id")
            .option("sequence.field", "lsn")
            .option("write.operation-column", "op")
            .option("write.merge-schema", true)
            .option("checkpointLocation", checkpoints + "/orders")
            .format("millrace")
            .start("orders");

    while (!spark.catalog().tableExists("orders")) {
      orders.awaitTermination(100); // Throws if the first query has failed.
    }
    String sign = "if(_change_type IN ('insert', 'update_postimage'), 1, -1)";
    StreamingQuery totals =
        spark
            .readStream()
            .table("`orders$changes`")
            .withColumn("sign", expr(sign))
            .groupBy("customer")
            .agg(expr("sum(sign) AS orders"), expr("sum(sign * cents) AS cents"))
            .writeStream()
            .outputMode("update")
            .option("primary-key", "customer")
            .option("checkpointLocation", checkpoints + "/totals")
            .format("millrace")
            .start("totals");
    return List.of(orders, totals);
  }
}
