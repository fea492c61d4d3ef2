package io.millrace.spark.sink;

import io.millrace.core.api.WriteJob;
import io.millrace.core.value.Field;
import io.millrace.core.value.Packed;
import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** A task's side of a write: it gathers each kind of Spark's rows into batches for the engine. */
final class RowWriter implements DeltaWriter<InternalRow> {
  private final RowBatcher deletedIds;
  private final RowBatcher updatedIds;
  private final RowBatcher updatedRows;
  private final RowBatcher insertedRows;
  private final UnaryOperator<InternalRow> projection;
  private final @Nullable String operationColumn;
  private final boolean changesRows;
  private final WriteJob job;
  private final WriteJob.Writer writer;
  // The files, once they are complete and stored.
  private @Nullable Packed<?> result;

  RowWriter(WriteJob job, int task, int tasks, RowShape shape) {
    List<Field> fields = shape.fields();
    projection = shape.conversion().open();
    operationColumn = shape.operationColumn();
    changesRows = !job.rowId().isEmpty();
    deletedIds = new RowBatcher(job.rowId());
    this.job = job;
    updatedIds = new RowBatcher(job.rowId());
    updatedRows = new RowBatcher(changesRows ? fields : List.of());
    insertedRows = new RowBatcher(fields);
    writer = shape.isCopy() ? job.newCopyWriter(task, tasks) : job.newWriter(task, tasks);
  }

  @Override
  public void delete(InternalRow metadata, InternalRow id) {
    if (deletedIds.add(id)) {
      writer.delete(deletedIds.take());
    }
  }

  @Override
  public void update(InternalRow metadata, InternalRow id, InternalRow row) {
    if (updatedIds.add(id) | updatedRows.add(row)) {
      writer.update(updatedIds.take(), updatedRows.take());
    }
  }

  @Override
  public void insert(InternalRow row) {
    if (result != null) {
      throw new IllegalStateException("A row has come after the task's files were completed");
    }
    if (insertedRows.add(projection.apply(row))) {
      writer.insert(insertedRows.take(), operationColumn);
    }
  }

  /**
   * Spark hands over all rows of an insert in one call. The files are stored here, before one
   * attempt is chosen to commit, so that a speculative one can overtake one whose upload is stuck.
   */
  @Override
  public void writeAll(Iterator<InternalRow> rows) {
    while (rows.hasNext()) {
      insert(rows.next());
    }
    finish();
  }

  @Override
  public WriterCommitMessage commit() {
    return new Report(finish());
  }

  @Override
  public void abort() {
    writer.close();
    if (result != null) {
      job.abort(List.of(result));
    }
  }

  @Override
  public void close() {
    // The driver never gets the message of a task that has been killed.
    TaskContext task = TaskContext.get();
    if (task != null && task.isInterrupted()) {
      abort();
    } else {
      writer.close();
    }
  }

  private Packed<?> finish() {
    if (result == null) {
      if (changesRows) {
        writer.delete(deletedIds.take());
        writer.update(updatedIds.take(), updatedRows.take());
      }
      writer.insert(insertedRows.take(), operationColumn);
      result = writer.finish();
    }
    return result;
  }

  /** It travels by 'spark.serializer', which may be Kryo, and that cannot make records. */
  static final class Report implements WriterCommitMessage {
    private static final long serialVersionUID = 1L;

    final Packed<?> result;

    Report(Packed<?> result) {
      this.result = result;
    }
  }
}
