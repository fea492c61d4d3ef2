package io.millrace.benchmarks.orders;

import io.millrace.benchmarks.harness.Engine;
import io.millrace.benchmarks.harness.Job;
import io.millrace.benchmarks.harness.Measurement;
import io.millrace.benchmarks.harness.Method;
import io.millrace.benchmarks.harness.Query;
import io.millrace.benchmarks.s3.Traffic;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One engine's turn. Every run is parsed, planned and read afresh; nothing is cached. */
record QueryJob(Engine engine, List<Query> queries, Method method, String source, int cores)
    implements Job<Turn> {
  @Override
  public Turn run(SparkSession spark, Consumer<String> progress) {
    return run(spark, progress, query -> {}, null);
  }

  /** {@code meter} tells the traffic to the store so far. */
  Turn run(
      SparkSession spark,
      Consumer<String> progress,
      Consumer<Query> beforeRun,
      @Nullable Supplier<Traffic> meter) {
    if (!engine.hasCatalog()) {
      spark.read().parquet(GenerateJob.mergedRows(source)).createOrReplaceTempView(Orders.TABLE);
    }
    engine.attach(spark, Orders.TABLE);
    Map<String, Turn.Measurement> measurements = new LinkedHashMap<>();
    for (Query query : queries) {
      Turn.Measurement measurement = measure(spark, query, beforeRun, meter);
      measurements.put(query.name(), measurement);
      progress.accept(
          String.format(Locale.ROOT, "%-14s %7.0f ms", query.name(), measurement.medianMillis()));
    }
    return new Turn(engine, measurements);
  }

  @Override
  public Class<Turn> resultType() {
    return Turn.class;
  }

  private Turn.Measurement measure(
      SparkSession spark,
      Query query,
      Consumer<Query> beforeRun,
      @Nullable Supplier<Traffic> meter) {
    List<Traffic> readings = new ArrayList<>();
    Runnable read = meter == null ? () -> {} : () -> readings.add(meter.get());
    Measurement runs =
        Measurement.take(
            spark,
            query,
            method,
            () -> {
              beforeRun.accept(query);
              read.run();
            },
            read);
    List<Traffic> traffic = new ArrayList<>();
    for (int before = 2 * method.warmups(); before < readings.size(); before += 2) {
      traffic.add(readings.get(before + 1).since(readings.get(before)));
    }
    return new Turn.Measurement(runs.millis(), runs.answer(), traffic);
  }
}
