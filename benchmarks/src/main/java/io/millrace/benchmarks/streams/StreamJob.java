package io.millrace.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.harness.CatchUp;
import io.millrace.benchmarks.harness.Figures;
import io.millrace.benchmarks.harness.Job;
import io.millrace.benchmarks.harness.Measurement;
import io.millrace.benchmarks.harness.Method;
import io.millrace.benchmarks.harness.Spread;
import io.millrace.benchmarks.orders.Orders;
import io.millrace.benchmarks.orders.TableForm;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;

/**
 * One engine's turn at streaming the table that {@link CatchUpJob.Load} has written, and at
 * following it.
 */
record StreamJob(Method method) implements Job<Figures> {

  private static final int FOLLOWED_COMMITS = 100;
  private static final int UNTIMED_COMMITS = 20;
  private static final String PROPERTIES = TableForm.MERGE_ON_READ.tableProperties();

  @Override
  public Figures run(SparkSession spark, Consumer<String> progress) {
    Map<String, Double> figures = new LinkedHashMap<>();
    Measurement catchUp = new CatchUpJob(method).run(spark, progress);
    try {
      figures.put(
          "catching up on %d commits, ms".formatted(CatchUpJob.COMMITS), catchUp.medianMillis());
      List<Double> delays = follow(spark).stream().skip(UNTIMED_COMMITS).sorted().toList();
      figures.put("from commit to sink, median, ms", Spread.of(delays).middle());
      figures.put(
          "from commit to sink, 99th percentile, ms", delays.get(delays.size() * 99 / 100 - 1));
    } catch (TimeoutException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
    return new Figures(figures, catchUp.answer());
  }

  @Override
  public Class<Figures> resultType() {
    return Figures.class;
  }

  /**
   * From the time in each snapshot of a new table to the arrival of its rows, while the stream
   * idles.
   */
  private static List<Double> follow(SparkSession spark)
      throws TimeoutException, InterruptedException {
    spark.sql("DROP TABLE IF EXISTS followed");
    spark.sql(
        "CREATE TABLE followed (%s) TBLPROPERTIES (%s)".formatted(Orders.COLUMNS, PROPERTIES));
    BlockingQueue<Long> arrivals = new LinkedBlockingQueue<>();
    StreamingQuery query =
        spark
            .readStream()
            .table("followed")
            .writeStream()
            .option("checkpointLocation", CatchUp.newCheckpoint())
            .foreachBatch(
                (VoidFunction2<Dataset<Row>, Long>)
                    (batch, id) -> {
                      if (!batch.collectAsList().isEmpty()) {
                        arrivals.put(System.currentTimeMillis());
                      }
                    })
            .start();
    List<Long> arrived = new ArrayList<>();
    for (int commit = 0; commit < UNTIMED_COMMITS + FOLLOWED_COMMITS; commit++) {
      new Orders(Orders.FULL_SIZE).sample(spark, 100, commit).write().insertInto("followed");
      arrived.add(requireNonNull(arrivals.poll(1, TimeUnit.MINUTES), "No batch came"));
    }
    query.stop();
    List<Row> committed =
        spark
            .table("`followed$snapshots`")
            .orderBy("snapshot_id")
            .select(functions.expr("unix_millis(CAST(commit_time AS TIMESTAMP))"))
            .collectAsList();
    spark.sql("DROP TABLE followed");
    return IntStream.range(0, arrived.size())
        .mapToObj(i -> (double) (arrived.get(i) - committed.get(i).getLong(0)))
        .toList();
  }
}
