package io.millrace.spark.sink;

import io.millrace.core.table.TableWrite;
import io.millrace.core.write.TaskWriter;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** A task's side of a write: it turns Spark's rows into column batches for the engine. */
final class RowWriter implements DataWriter<InternalRow> {
  private final RowBatcher rows;
  private final TaskWriter writer;

  private RowWriter(TableWrite write, int partitionId) {
    rows = new RowBatcher(write.fields());
    writer = write.newTaskWriter(partitionId);
  }

  @Override
  public void write(InternalRow row) {
    if (rows.add(row)) {
      writer.write(rows.take());
    }
  }

  @Override
  public WriterCommitMessage commit() {
    writer.write(rows.take());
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

  /** What is sent to the executors. */
  record Factory(TableWrite write) implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return new RowWriter(write, partitionId);
    }
  }
}
