package io.millrace.benchmarks;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Saves each write's rows, and the merged result, as plain Parquet under {@code source}. */
record GenerateJob(Orders orders, String source) implements Job<Timings> {
  static String rowsOfWrite(String source, int write) {
    return source + "/write-" + write;
  }

  static String mergedRows(String source) {
    return source + "/merged";
  }

  @Override
  public Timings run(SparkSession spark, Consumer<String> progress) {
    Map<String, Runnable> steps = new LinkedHashMap<>();
    IntStream.rangeClosed(0, Orders.UPSERTS)
        .forEach(
            write ->
                steps.put(
                    "write " + write,
                    () -> save(orders.write(spark, write), rowsOfWrite(source, write))));
    steps.put("merged result", () -> save(orders.merged(spark), mergedRows(source)));
    return Timings.measure(steps, progress);
  }

  @Override
  public Class<Timings> resultType() {
    return Timings.class;
  }

  private static void save(Dataset<Row> rows, String directory) {
    rows.write().option("compression", "zstd").parquet(directory);
  }
}
