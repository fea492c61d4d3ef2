package io.millrace.it;

import io.millrace.spark.MillraceCatalog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A Spark application for {@link Lives}. Its arguments are the warehouse, the namespace, a
 * directory of its own, and either {@code copies} and whether to end once it has caught up, or
 * {@code change-data} and the source's columns. It prints a line when its queries have been
 * started, and another when each has made progress.
 */
final class PipelineProcess {
  private PipelineProcess() {}

  public static void main(String[] arguments) throws Exception {
    SparkSession spark =
        SparkSettings.builder(Path.of(arguments[2]))
            .config("spark.sql.catalog.lake", MillraceCatalog.class.getName())
            .config("spark.sql.catalog.lake.warehouse", arguments[0])
            .getOrCreate();
    spark.sql("USE lake." + arguments[1]);
    String directory = arguments[2];
    List<StreamingQuery> queries =
        arguments[3].equals("copies")
            ? copies(spark, directory, Boolean.parseBoolean(arguments[4]))
            : ChangeDataPipeline.start(spark, arguments[4], directory + "/events", directory);
    System.out.println("started");
    for (StreamingQuery query : queries) {
      while (query.lastProgress() == null && !query.awaitTermination(20)) {
        Thread.onSpinWait();
      }
    }
    System.out.println("running");
    for (StreamingQuery query : queries) {
      query.awaitTermination();
    }
    spark.stop();
  }

  /** Copies {@code orders} by its changelog, and {@code events} by its appends. */
  private static List<StreamingQuery> copies(SparkSession spark, String directory, boolean ends)
      throws TimeoutException {
    Trigger trigger = ends ? Trigger.AvailableNow() : Trigger.ProcessingTime(0);
    List<StreamingQuery> queries = new ArrayList<>();
    for (String table : List.of("orders", "events")) {
      boolean isKeyed = table.equals("orders");
      queries.add(
          spark
              .readStream()
              .format("millrace")
              .option("consumer-id", "copy")
              .option("read.changelog", isKeyed)
              .option("read.stream.maxFilesPerTrigger", 1)
              .load(table)
              .writeStream()
              .options(isKeyed ? Map.of("write.operation-column", "rowkind") : Map.of())
              .option("checkpointLocation", Path.of(directory, table).toString())
              .trigger(trigger)
              .toTable(table + "_copy"));
    }
    return queries;
  }
}
