package io.millrace.spark.sink;

import io.millrace.core.MillraceException;
import io.millrace.core.write.TaskRunner;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Runs the engine's tasks as one Spark job. */
record SparkTaskRunner(SparkSession spark) implements TaskRunner {
  private static final String JOB_DESCRIPTION = "spark.job.description";

  @Override
  public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
    if (tasks.isEmpty()) {
      return List.of();
    }
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    String outer = context.getLocalProperty(JOB_DESCRIPTION);
    context.setJobDescription(description);
    try {
      return context
          .<Task<T>>parallelize(List.copyOf(tasks), tasks.size())
          .map(Task::call)
          .collect();
    } catch (Exception e) {
      // Spark throws checked exceptions without declaring them; callers clean up after unchecked.
      throw new MillraceException(
          "The job '%s' failed: %s".formatted(description, e.getMessage()), e);
    } finally {
      context.setJobDescription(outer);
    }
  }
}
