package io.millrace.spark.sink;

import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.spark.internal.RowAccess;
import io.millrace.spark.source.RowAppender;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;

/** Gathers Spark's rows into column batches of a bounded size. */
final class RowBatcher {
  private static final int MAX_BATCH_ROWS = 4096;
  private static final int LARGE_ROW_BYTES = 64 << 10;
  private static final int MAX_ROWS_BETWEEN_SIZE_CHECKS = 64;

  private final List<Field> fields;
  private final RowAppender appender;
  private Vector[] columns;
  private int rowCount;
  private int expectedRows;

  RowBatcher(List<Field> fields) {
    this.fields = fields;
    appender = new RowAppender(fields);
    columns = Vectors.of(fields);
  }

  /** Appends a row, and tells whether the batch is now full. */
  boolean add(InternalRow row) {
    if (rowCount == 0) {
      for (Vector column : columns) {
        column.reserve(expectedRows);
      }
    }
    appender.append(row, columns);
    rowCount++;
    // The first rows are all checked, in case each is huge.
    boolean checksSize =
        rowCount < MAX_ROWS_BETWEEN_SIZE_CHECKS
            || rowCount % MAX_ROWS_BETWEEN_SIZE_CHECKS == 0
            || RowAccess.knownSize(row) > LARGE_ROW_BYTES;
    return rowCount == MAX_BATCH_ROWS || (checksSize && batchBytes() >= Batch.MAX_BYTES);
  }

  /** Gives the batch away, and begins another. */
  Batch take() {
    Batch batch = Batch.of(columns, rowCount);
    columns = Vectors.of(fields);
    expectedRows = rowCount;
    rowCount = 0;
    return batch;
  }

  private long batchBytes() {
    long bytes = 0;
    for (Vector column : columns) {
      bytes += column.retainedBytes();
    }
    return bytes;
  }
}
