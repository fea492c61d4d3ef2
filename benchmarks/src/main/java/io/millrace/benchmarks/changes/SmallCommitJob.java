package io.millrace.benchmarks.changes;

import io.millrace.benchmarks.harness.Answer;
import io.millrace.benchmarks.harness.Engine;
import io.millrace.benchmarks.harness.Job;
import io.millrace.benchmarks.harness.Method;
import io.millrace.benchmarks.harness.Timings;
import io.millrace.benchmarks.orders.LoadJob;
import io.millrace.benchmarks.orders.Orders;
import io.millrace.benchmarks.orders.TableForm;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Reads the changes of the last commit of each table that {@link Load} has written, in turns. */
record SmallCommitJob(Orders orders, Method method) implements Job<SmallCommitJob.Millis> {
  static final int FACTOR = 10;
  static final int ROWS = 100;

  record Millis(List<Double> small, List<Double> large) implements Serializable {}

  /** Writes the orders, and ten times as many, with a small commit after the four upserts. */
  record Load(Orders orders) implements Job<Timings> {
    @Override
    public Timings run(SparkSession spark, Consumer<String> progress) {
      Map<String, Runnable> steps = new LinkedHashMap<>();
      for (Orders size : List.of(orders, larger(orders))) {
        steps.put(size.rows() + " rows", () -> write(spark, size));
      }
      return Timings.measure(steps, progress);
    }

    @Override
    public Class<Timings> resultType() {
      return Timings.class;
    }

    private static void write(SparkSession spark, Orders size) {
      LoadJob.create(spark, TableForm.MERGE_ON_READ);
      size.write(spark, 0).write().insertInto(Orders.TABLE);
      LoadJob.compact(spark);
      for (int write = 1; write <= Orders.UPSERTS; write++) {
        size.write(spark, write).write().insertInto(Orders.TABLE);
      }
      smallCommit(spark, size).write().insertInto(Orders.TABLE);
      spark.sql("ALTER TABLE %s RENAME TO %s".formatted(Orders.TABLE, tableOf(size)));
    }
  }

  @Override
  public Millis run(SparkSession spark, Consumer<String> progress) {
    DoubleSupplier small = timedRead(spark, orders);
    DoubleSupplier large = timedRead(spark, larger(orders));
    Millis millis = new Millis(new ArrayList<>(), new ArrayList<>());
    // In turns, or the first table would pay for the JIT and flatter the second.
    for (int run = -method.warmups(); run < method.runs(); run++) {
      double ofSmall = small.getAsDouble();
      double ofLarge = large.getAsDouble();
      if (run >= 0) {
        millis.small().add(ofSmall);
        millis.large().add(ofLarge);
      }
    }
    return millis;
  }

  @Override
  public Class<Millis> resultType() {
    return Millis.class;
  }

  private static DoubleSupplier timedRead(SparkSession spark, Orders size) {
    String table = tableOf(size);
    long version = Feed.newestVersion(spark, Engine.MILLRACE, table);
    Dataset<Row> written = smallCommit(spark, size);
    Answer expected = Feed.expected(size.merged(written.select("id")), written);
    return () -> {
      long start = System.nanoTime();
      Answer changes = Feed.read(spark, Engine.MILLRACE, table, version, version);
      double millis = (System.nanoTime() - start) / 1e6;
      changes.mustEqual(expected);
      return millis;
    };
  }

  private static Dataset<Row> smallCommit(SparkSession spark, Orders size) {
    return size.sample(spark, ROWS, Orders.UPSERTS + 1);
  }

  private static Orders larger(Orders orders) {
    return new Orders(orders.rows() * FACTOR);
  }

  private static String tableOf(Orders size) {
    return Orders.TABLE + "_" + size.rows();
  }
}
