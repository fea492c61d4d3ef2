package io.millrace.spark.source;

import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;

/**
 * A scan that Spark has built outside its optimizer, as it does for a stream. It chooses no
 * snapshot unless it is read as a batch after all, because a stream's options need name none that
 * exists.
 */
public final class StreamScan implements Scan {
  private final List<Field> columns;
  private final Function<String, MicroBatchStream> stream;
  private final Supplier<Scan> batch;

  StreamScan(List<Field> columns, Function<String, MicroBatchStream> stream, Supplier<Scan> batch) {
    this.columns = columns;
    this.stream = stream;
    this.batch = batch;
  }

  /** Matches every row of the table for which all the conditions are true. */
  public static Predicate filterOf(List<Expression> conditions, TableSchema schema) {
    TranslatedFilter.Columns named =
        new TranslatedFilter.Columns(schema.fields(), column -> Optional.empty());
    return Predicate.and(
        conditions.stream()
            .map(condition -> TranslatedFilter.of(condition, named).predicate())
            .toList());
  }

  @Override
  public StructType readSchema() {
    return SparkTypes.toSpark(columns);
  }

  @Override
  public MicroBatchStream toMicroBatchStream(String checkpointLocation) {
    return stream.apply(checkpointLocation);
  }

  @Override
  public Batch toBatch() {
    return batch.get().toBatch();
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return Stream.of(
            ScanMetric.ROWS_READ,
            ScanMetric.ROWS_SKIPPED,
            ScanMetric.BYTES_READ,
            ScanMetric.BATCHES_READ,
            ScanMetric.BATCHES_SKIPPED,
            ScanMetric.BYTES_SKIPPED)
        .map(ScanMetric::declare)
        .toArray(CustomMetric[]::new);
  }
}
