package io.millrace.spark.internal;

import io.millrace.core.value.table.StreamCheckpoint;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.connector.SupportsStreamingUpdateAsAppend;

/** What streams need of Spark beyond its connector API. */
public final class StreamingInternals {
  private static final String QUERY_ID = "sql.streaming.queryId";
  private static final String IS_CONTINUOUS = "__is_continuous_processing";

  private static final Pattern TEMPORARY_CHECKPOINT =
      Pattern.compile("/temporary-[0-9a-f-]{36}/sources/");

  private StreamingInternals() {}

  /** The checkpoint of one source of the query that this thread runs. */
  public static StreamCheckpoint checkpointAt(String location) {
    String query =
        SparkSession.active().sparkContext().getLocalProperty(Catalyst.STREAMING_QUERY_ID);
    return new StreamCheckpoint(
        query == null ? new UUID(0, 0) : UUID.fromString(query),
        location,
        TEMPORARY_CHECKPOINT.matcher(location).find());
  }

  /** The settings by which Spark itself reaches a checkpoint. */
  public static Configuration hadoopSettings(SparkSession spark) {
    return spark.sessionState().newHadoopConf();
  }

  /**
   * Whether this thread runs the streaming query with an id, and so not a batch write within it.
   */
  public static boolean runsQuery(String id) {
    return id.equals(SparkSession.active().sparkContext().getLocalProperty(QUERY_ID));
  }

  /** Whether this thread runs a query with the continuous trigger. */
  public static boolean isContinuous() {
    return Boolean.parseBoolean(
        SparkSession.active().sparkContext().getLocalProperty(IS_CONTINUOUS));
  }

  /** Marks a write builder that takes the update mode's rows as it does appended ones. */
  public interface TakesUpdates extends SupportsStreamingUpdateAsAppend {}
}
