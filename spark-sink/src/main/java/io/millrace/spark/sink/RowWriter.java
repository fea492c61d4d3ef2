package io.millrace.spark.sink;

import io.millrace.core.commit.TableWrite;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.write.TaskWriter;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** A task's side of a write: it turns Spark's rows into column batches for the engine. */
public final class RowWriter implements DataWriter<InternalRow> {
  private final TaskWriter writer;
  private final RowBatcher rows;
  private final UnaryOperator<InternalRow> projection;
  private final @Nullable String operationColumn;

  /**
   * Writes rows that have {@code fields} once they are projected.
   *
   * @param operationColumn the name of the last field, if that spells each row's kind
   */
  public RowWriter(
      TaskWriter writer,
      List<Field> fields,
      UnaryOperator<InternalRow> projection,
      @Nullable String operationColumn) {
    this.writer = writer;
    this.rows = new RowBatcher(fields);
    this.projection = projection;
    this.operationColumn = operationColumn;
  }

  @Override
  public void write(InternalRow row) {
    if (rows.add(projection.apply(row))) {
      handOver();
    }
  }

  @Override
  public WriterCommitMessage commit() {
    handOver();
    return new TaskReport(writer.finish());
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
    Batch batch = rows.take();
    if (operationColumn == null) {
      writer.write(batch);
    } else {
      int last = batch.columns().size() - 1;
      writer.write(
          new Batch(batch.columns().subList(0, last), batch.rowCount()),
          (BytesVector) batch.column(last),
          operationColumn);
    }
  }

  /** What is sent to the executors. */
  record Factory(TableWrite write) implements DataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return new RowWriter(
          write.newTaskWriter(partitionId), write.fields(), UnaryOperator.identity(), null);
    }
  }
}
