package io.millrace.it;

import io.millrace.spark.MillraceCatalog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A Spark application that copies {@code orders} by its changelog, and {@code events} by its
 * appends. Its arguments are the warehouse, the namespace, a directory of its own, and whether to
 * end once it has caught up. It prints a line when both queries have begun.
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
    Trigger trigger =
        Boolean.parseBoolean(arguments[3]) ? Trigger.AvailableNow() : Trigger.ProcessingTime(0);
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
              .option("checkpointLocation", Path.of(arguments[2], table).toString())
              .trigger(trigger)
              .toTable(table + "_copy"));
    }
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
}
