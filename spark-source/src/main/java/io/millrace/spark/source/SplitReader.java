package io.millrace.spark.source;

import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Hands the engine's batches of one split to Spark. */
final class SplitReader implements PartitionReader<ColumnarBatch> {
  private final ReadMetrics metrics = new ReadMetrics();
  private final ColumnView[] views;
  private final ColumnarBatch current;
  private final BatchReader batches;

  SplitReader(ReadSpec spec, Split split, List<Field> columns) {
    views = ColumnView.of(columns);
    current = new ColumnarBatch(views);
    batches = spec.open(split, metrics);
  }

  @Override
  public boolean next() {
    Optional<Batch> batch = batches.next();
    batch.ifPresent(this::show);
    return batch.isPresent();
  }

  @Override
  public ColumnarBatch get() {
    return current;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return new CustomTaskMetric[] {
      ScanMetric.ROWS_READ.report(metrics.rowsRead()),
      ScanMetric.ROWS_SKIPPED.report(metrics.rowsSkipped()),
      ScanMetric.BYTES_READ.report(metrics.bytesRead()),
      ScanMetric.BATCHES_READ.report(metrics.batches().read()),
      ScanMetric.BATCHES_SKIPPED.report(metrics.batches().skipped()),
      ScanMetric.BYTES_SKIPPED.report(metrics.batches().bytesSkipped())
    };
  }

  @Override
  public void close() {
    batches.close();
  }

  private void show(Batch batch) {
    for (int i = 0; i < views.length; i++) {
      views[i].bind(batch.column(i));
    }
    current.setNumRows(batch.rowCount());
  }
}
