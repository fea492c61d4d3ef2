package io.millrace.spark.source;

import io.millrace.core.MillraceException;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.value.Packed;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Runs the engine's tasks as one Spark job. */
public record SparkTaskRunner(SparkSession spark) implements TaskRunner {
  private static final long MAX_DRIVER_BYTES = 512 << 10;
  private static final String JOB_DESCRIPTION = "spark.job.description";

  @Override
  public TaskRunner forBytes(long inputBytes) {
    return inputBytes <= MAX_DRIVER_BYTES ? SEQUENTIAL : this;
  }

  @Override
  public int parallelism() {
    return spark.sparkContext().defaultParallelism();
  }

  @Override
  public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
    if (tasks.isEmpty()) {
      return List.of();
    }
    return asJob(
        description,
        context ->
            context
                .parallelize(tasks.stream().map(Packed<Task<T>>::new).toList(), tasks.size())
                .map(task -> new Packed<>(task.unpack().call())));
  }

  /**
   * Collects a job's results: packed, because 'spark.serializer' may be Kryo, which cannot make
   * records.
   */
  public <T> List<T> asJob(String description, Function<JavaSparkContext, JavaRDD<Packed<T>>> job) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    String outer = context.getLocalProperty(JOB_DESCRIPTION);
    context.setJobDescription(description);
    try {
      return job.apply(context).collect().stream().map(Packed::unpack).toList();
    } catch (Exception e) {
      // Spark throws checked exceptions without declaring them; callers clean up after unchecked.
      throw new MillraceException(
          "The job '%s' failed: %s".formatted(description, e.getMessage()), e);
    } finally {
      context.setJobDescription(outer);
    }
  }
}
