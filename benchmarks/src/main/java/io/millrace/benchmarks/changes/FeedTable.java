package io.millrace.benchmarks.changes;

import io.millrace.benchmarks.harness.Engine;
import io.millrace.benchmarks.harness.Job;
import io.millrace.benchmarks.harness.Timings;
import io.millrace.benchmarks.orders.GenerateJob;
import io.millrace.benchmarks.orders.LoadJob;
import io.millrace.benchmarks.orders.Orders;
import io.millrace.benchmarks.orders.TableForm;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;

/** A table of the orders whose changes can be read. Ours and theirs alternate. */
enum FeedTable {
  MILLRACE("Millrace", Engine.MILLRACE, TableForm.MERGE_ON_READ.tableProperties()),
  PAIMON_LOOKUP(
      "Paimon lookup",
      Engine.PAIMON,
      "'primary-key' = 'id', 'bucket' = '2', 'changelog-producer' = 'lookup'"),
  MILLRACE_KEY_ONLY("Millrace, only a key", Engine.MILLRACE, "'primary-key' = 'id'"),
  DELTA_FEED(
      "Delta feed",
      Engine.DELTA,
      "'delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true'");

  final String title;
  final Engine engine;
  private final String properties;

  FeedTable(String title, Engine engine, String properties) {
    this.title = title;
    this.engine = engine;
    this.properties = properties;
  }

  /** Makes the table as it is before the upserts. */
  record Load(FeedTable table, String source) implements Job<Timings> {
    @Override
    public Timings run(SparkSession spark, Consumer<String> progress) {
      return Timings.measure(Map.of("load", () -> table.load(spark, source)), progress);
    }

    @Override
    public Class<Timings> resultType() {
      return Timings.class;
    }
  }

  /** Prepares one upsert, so that running it does nothing else. */
  Runnable upsert(SparkSession spark, String source, int write) {
    String view = view(spark, source, write);
    return () -> spark.sql(engine == Engine.DELTA ? Orders.merge(view) : insert(view));
  }

  /** Names its directory and its logs. */
  String fileName() {
    return "changes-" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  @Override
  public String toString() {
    return title;
  }

  private void load(SparkSession spark, String source) {
    String view = view(spark, source, 0);
    if (engine == Engine.DELTA) {
      spark.sql(
          "CREATE TABLE %s USING delta TBLPROPERTIES (%s) AS SELECT * FROM %s"
              .formatted(Orders.TABLE, properties, view));
    } else {
      spark.sql(
          "CREATE TABLE %s (%s) TBLPROPERTIES (%s)"
              .formatted(Orders.TABLE, Orders.COLUMNS, properties));
      spark.sql(insert(view));
      LoadJob.compact(spark);
    }
  }

  private static String insert(String view) {
    return "INSERT INTO %s SELECT * FROM %s".formatted(Orders.TABLE, view);
  }

  private static String view(SparkSession spark, String source, int write) {
    String view = "write_" + write;
    spark.read().parquet(GenerateJob.rowsOfWrite(source, write)).createOrReplaceTempView(view);
    return view;
  }
}
