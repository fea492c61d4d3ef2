package io.millrace.spark.source;

import static java.util.Objects.requireNonNull;

import io.millrace.core.api.PlannedScan;
import io.millrace.core.value.vector.Batch;
import io.millrace.spark.internal.Catalyst;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.HasPartitionKey;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Hands the engine's batches to Spark, which ships this with each stage.
 *
 * @param shared null for a stream, whose files' schemas are not known ahead
 */
public record TaskReaders(PlannedScan.@Nullable Readers shared) implements PartitionReaderFactory {
  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    Input input = partition instanceof BucketInput bucket ? bucket.input : (Input) partition;
    return new Batches(requireNonNull(shared == null ? input.readers : shared).open(input.task));
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new IllegalStateException("Millrace scans are always columnar");
  }

  /** A task on its way, with its own readers if none are shared. */
  public record Input(PlannedScan.Task task, PlannedScan.@Nullable Readers readers)
      implements InputPartition {}

  record BucketInput(int bucket, Input input) implements HasPartitionKey {
    @Override
    public InternalRow partitionKey() {
      return Catalyst.rowOf(bucket);
    }
  }

  private static final class Batches implements PartitionReader<ColumnarBatch> {
    private final PlannedScan.Reader reader;
    private final ColumnView[] views;
    private final ColumnarBatch current;

    Batches(PlannedScan.Reader reader) {
      this.reader = reader;
      views = ColumnView.of(reader.columns());
      current = new ColumnarBatch(views);
    }

    @Override
    public boolean next() {
      Batch batch = reader.batches().next().orElse(null);
      if (batch != null) {
        for (int i = 0; i < views.length; i++) {
          views[i].bind(batch.column(i));
        }
        current.setNumRows(batch.rowCount());
      }
      return batch != null;
    }

    @Override
    public ColumnarBatch get() {
      return current;
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return SumMetric.report(reader.metrics().get());
    }

    @Override
    public void close() {
      reader.batches().close();
    }
  }
}
