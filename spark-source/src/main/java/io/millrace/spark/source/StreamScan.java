package io.millrace.spark.source;

import io.millrace.core.api.ScanMetric;
import io.millrace.core.value.Field;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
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
final class StreamScan implements Scan {
  private final List<Field> columns;
  private final Function<String, MicroBatchStream> stream;
  private final Supplier<Scan> batch;

  StreamScan(List<Field> columns, Function<String, MicroBatchStream> stream, Supplier<Scan> batch) {
    this.columns = columns;
    this.stream = stream;
    this.batch = batch;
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
    return SumMetric.from(ScanMetric.ROWS_READ);
  }
}
