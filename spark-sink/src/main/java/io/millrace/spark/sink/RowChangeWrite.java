package io.millrace.spark.sink;

import io.millrace.core.api.Table;
import io.millrace.core.commit.RowChanges;
import io.millrace.core.write.change.RowDelta;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/**
 * The driver's side of a DELETE, UPDATE or MERGE: it gathers the tasks' changes into one commit.
 */
final class RowChangeWrite implements DeltaBatchWrite {
  private final RowChanges changes;
  private final TaskResults<RowDelta> results;

  RowChangeWrite(Table table, RowChanges changes) {
    this.changes = changes;
    this.results = new TaskResults<>(table, RowDelta.class, RowDelta::concat, changes::abort);
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new ChangedRowWriter.Factory(changes, info.numPartitions());
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    results.commit(messages, changes::commit);
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    results.abort(messages);
  }
}
