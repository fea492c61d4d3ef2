package io.millrace.benchmarks.changes;

import io.millrace.benchmarks.harness.Answer;
import io.millrace.benchmarks.harness.Job;
import io.millrace.benchmarks.harness.Timings;
import io.millrace.benchmarks.orders.Orders;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;

/** Upserts a loaded table four times, and then reads all that changed, once. */
record UpsertsJob(FeedTable table, String source) implements Job<UpsertsJob.Result> {
  record Result(double writeMillis, double readMillis, Answer changes) implements Serializable {}

  @Override
  public Result run(SparkSession spark, Consumer<String> progress) {
    table.engine.attach(spark, Orders.TABLE);
    long loaded = Feed.newestVersion(spark, table.engine, Orders.TABLE);
    Map<String, Runnable> upserts = new LinkedHashMap<>();
    for (int write = 1; write <= Orders.UPSERTS; write++) {
      upserts.put("upsert " + write, table.upsert(spark, source, write));
    }
    Timings writes = Timings.measure(upserts, progress);

    long newest = Feed.newestVersion(spark, table.engine, Orders.TABLE);
    List<Answer> changes = new ArrayList<>();
    Runnable read =
        () -> changes.add(Feed.read(spark, table.engine, Orders.TABLE, loaded + 1, newest));
    return new Result(
        millis(writes), millis(Timings.measure(Map.of("read", read), progress)), changes.get(0));
  }

  @Override
  public Class<Result> resultType() {
    return Result.class;
  }

  private static double millis(Timings steps) {
    return steps.seconds().values().stream().mapToDouble(seconds -> seconds * 1000).sum();
  }
}
