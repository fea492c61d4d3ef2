package io.millrace.spark.streaming;

import io.millrace.core.api.Table;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.spark.internal.StreamingInternals;
import io.millrace.spark.sink.MillraceWriteBuilder;
import io.millrace.spark.sink.StatementOptions;
import io.millrace.spark.source.QueryStops;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;

/**
 * Builds writes that may also be those of a streaming query. Spark makes one for each micro-batch.
 */
public class StreamingWriteBuilder extends MillraceWriteBuilder {
  private final LogicalWriteInfo info;

  private StreamingWriteBuilder(String name, Table table, LogicalWriteInfo info) {
    super(name, table, info.schema(), StatementOptions.given(info));
    this.info = info;
  }

  public static StreamingWriteBuilder of(String name, Table table, LogicalWriteInfo info) {
    return takesUpdates(table.schema().hasPrimaryKey(), table.schema().options())
        ? new Upserting(name, table, info)
        : new StreamingWriteBuilder(name, table, info);
  }

  /** The update mode gives a key's newest row again and again, which only some tables can take. */
  public static boolean takesUpdates(boolean hasKey, Options properties) {
    MergeOptions.Engine engine = properties.get(MergeOptions.ENGINE);
    return hasKey
        && (engine == MergeOptions.Engine.DEDUPLICATE
            || engine == MergeOptions.Engine.PARTIAL_UPDATE);
  }

  @Override
  protected StreamingWrite streaming() {
    return QueryStops.call(
        () -> new EpochWrite(table, info, StatementOptions.overSession(name, options), mode));
  }

  private static final class Upserting extends StreamingWriteBuilder
      implements StreamingInternals.TakesUpdates {
    Upserting(String name, Table table, LogicalWriteInfo info) {
      super(name, table, info);
    }
  }
}
