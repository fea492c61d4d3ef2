package io.millrace.spark.source;

import io.millrace.core.runtime.TaskRunner;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** Runs the engine's tasks as one Spark job. */
public record SparkTaskRunner(SparkSession spark) implements TaskRunner {
  @Override
  public TaskRunner forBytes(long inputBytes) {
    return inputBytes <= 512 << 10 ? SEQUENTIAL : this;
  }

  @Override
  public int parallelism() {
    return spark.sparkContext().defaultParallelism();
  }

  @Override
  public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
    return tasks.isEmpty()
        ? List.of()
        : new SparkCluster(spark)
            .run(
                description,
                tasks.stream()
                    .<Supplier<T>>map(task -> (Supplier<T> & Serializable) task::call)
                    .toList());
  }
}
