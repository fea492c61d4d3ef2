package io.millrace.benchmarks.changes;

import io.millrace.benchmarks.harness.Answer;
import io.millrace.benchmarks.harness.Engine;
import io.millrace.benchmarks.orders.Orders;
import java.util.Map;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Reads the changes of a table of orders, as each engine offers them. */
final class Feed {
  private static final String KIND = "_change_type";
  private static final Map<String, String> PAIMONS_KINDS =
      Map.of("+I", "insert", "-U", "update_preimage", "+U", "update_postimage", "-D", "delete");

  private Feed() {}

  static long newestVersion(SparkSession spark, Engine engine, String table) {
    String query =
        engine == Engine.DELTA
            ? "DESCRIBE HISTORY %s LIMIT 1"
            : "SELECT max(snapshot_id) FROM `%s$snapshots`";
    return spark.sql(query.formatted(table)).first().getLong(0);
  }

  /** The {@link #summary} of the versions from {@code first} to {@code last}, inclusive. */
  static Answer read(SparkSession spark, Engine engine, String table, long first, long last) {
    DataFrameReader reader = spark.read();
    if (engine == Engine.PAIMON) {
      return summary(
          reader
              .option("incremental-between", (first - 1) + "," + last)
              .option("incremental-between-scan-mode", "changelog")
              .table("`" + table + "$audit_log`")
              .withColumnRenamed("rowkind", KIND));
    }
    reader.option("startingVersion", first).option("endingVersion", last);
    return summary(
        engine == Engine.DELTA
            ? reader.option("readChangeFeed", true).table(table)
            : reader.table("`" + table + "$changes`"));
  }

  /** What {@link #read} must give for a commit that replaces some rows and adds others. */
  static Answer expected(Dataset<Row> replaced, Dataset<Row> written) {
    Dataset<Row> ids = replaced.select("id");
    return summary(
        replaced
            .withColumn(KIND, functions.lit("update_preimage"))
            .union(
                written
                    .join(ids, "id", "left_semi")
                    .withColumn(KIND, functions.lit("update_postimage")))
            .union(written.join(ids, "id", "left_anti").withColumn(KIND, functions.lit("insert"))));
  }

  /** For each kind of change, the number of rows and an aggregate of every column. */
  private static Answer summary(Dataset<Row> changes) {
    changes.createOrReplaceTempView("feed");
    String query =
        "SELECT %1$s, struct(count(*), %2$s) FROM feed GROUP BY %1$s"
            .formatted(KIND, Orders.EVERY_COLUMN);
    return new Answer(
        changes.sparkSession().sql(query).collectAsList().stream()
            .map(
                row ->
                    PAIMONS_KINDS.getOrDefault(row.getString(0), row.getString(0))
                        + " "
                        + row.get(1))
            .toList());
  }
}
