package io.millrace.spark.sink;

import io.millrace.core.commit.RowChanges;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.write.change.RowChangeWriter;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** A task's side of a DELETE, UPDATE or MERGE: it batches each kind of change for the engine. */
final class ChangedRowWriter implements DeltaWriter<InternalRow> {
  private final RowBatcher deletedIds;
  private final RowBatcher updatedIds;
  private final RowBatcher updatedRows;
  private final RowBatcher insertedRows;
  private final RowChangeWriter writer;

  private ChangedRowWriter(RowChanges changes, int taskIndex, int taskCount) {
    deletedIds = new RowBatcher(List.of(changes.rowId()));
    updatedIds = new RowBatcher(List.of(changes.rowId()));
    updatedRows = new RowBatcher(changes.fields());
    insertedRows = new RowBatcher(changes.fields());
    writer = changes.newTaskWriter(taskIndex, taskCount);
  }

  @Override
  public void delete(InternalRow metadata, InternalRow id) {
    if (deletedIds.add(id)) {
      writer.delete(take(deletedIds));
    }
  }

  @Override
  public void update(InternalRow metadata, InternalRow id, InternalRow row) {
    if (updatedIds.add(id) | updatedRows.add(row)) {
      writer.update(take(updatedIds), updatedRows.take());
    }
  }

  @Override
  public void insert(InternalRow row) {
    if (insertedRows.add(row)) {
      writer.insert(insertedRows.take());
    }
  }

  @Override
  public WriterCommitMessage commit() {
    writer.delete(take(deletedIds));
    writer.update(take(updatedIds), updatedRows.take());
    writer.insert(insertedRows.take());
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

  private static StructVector take(RowBatcher ids) {
    return (StructVector) ids.take().column(0);
  }

  /** What is sent to the executors. */
  record Factory(RowChanges changes, int taskCount) implements DeltaWriterFactory {
    @Override
    public DeltaWriter<InternalRow> createWriter(int partitionId, long taskId) {
      return new ChangedRowWriter(changes, partitionId, taskCount);
    }
  }
}
