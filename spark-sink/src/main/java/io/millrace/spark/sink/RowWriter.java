package io.millrace.spark.sink;

import io.millrace.core.table.TableWrite;
import io.millrace.core.types.Field;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.Vector;
import io.millrace.core.write.TaskWriter;
import io.millrace.spark.source.RowAppender;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** A task's side of a write: it turns Spark's rows into column batches for the engine. */
final class RowWriter implements DataWriter<InternalRow> {
  private static final int MAX_BATCH_ROWS = 4096;
  private static final long MAX_BATCH_BYTES = 8L << 20;
  private static final int MAX_ROWS_BETWEEN_SIZE_CHECKS = 64;

  private final List<Field> fields;
  private final RowAppender appender;
  private final TaskWriter writer;
  private Vector[] columns;
  private int rowCount;

  private RowWriter(TableWrite write, int partitionId) {
    fields = write.fields();
    appender = new RowAppender(fields);
    columns = Vector.of(fields);
    writer = write.newTaskWriter(partitionId);
  }

  @Override
  public void write(InternalRow row) {
    appender.append(row, columns);
    rowCount++;
    // The first rows are all checked, in case each is huge.
    boolean checksSize =
        rowCount < MAX_ROWS_BETWEEN_SIZE_CHECKS || rowCount % MAX_ROWS_BETWEEN_SIZE_CHECKS == 0;
    if (rowCount == MAX_BATCH_ROWS || (checksSize && batchBytes() >= MAX_BATCH_BYTES)) {
      int handedOver = rowCount;
      handOver();
      for (Vector column : columns) {
        column.reserve(handedOver);
      }
    }
  }

  @Override
  public WriterCommitMessage commit() {
    handOver();
    return new WrittenFiles(writer.finish());
  }

  @Override
  public void abort() {
    writer.close();
  }

  @Override
  public void close() {
    writer.close();
  }

  private void handOver() {
    writer.write(Batch.of(columns, rowCount));
    columns = Vector.of(fields);
    rowCount = 0;
  }

  private long batchBytes() {
    long bytes = 0;
    for (Vector column : columns) {
      bytes += column.retainedBytes();
    }
    return bytes;
  }

  /** What is sent to the executors. */
  record Factory(TableWrite write) implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return new RowWriter(write, partitionId);
    }
  }
}
