package io.millrace.spark.sink;

import io.millrace.core.table.RowChanges;
import io.millrace.spark.source.SparkTaskRunner;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/**
 * The driver's side of a DELETE, UPDATE or MERGE: it gathers the tasks' changes into one commit.
 */
final class RowChangeWrite implements DeltaBatchWrite {
  private final RowChanges changes;
  private boolean commitStarted;

  RowChangeWrite(RowChanges changes) {
    this.changes = changes;
  }

  @Override
  public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new ChangedRowWriter.Factory(changes, info.numPartitions());
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    commitStarted = true;
    changes.commit(
        ChangedRowWriter.Message.join(messages), new SparkTaskRunner(SparkSession.active()));
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    // Spark also aborts after a failed commit, which alone knows whether its files may go.
    if (!commitStarted) {
      changes.abort(ChangedRowWriter.Message.join(messages));
    }
  }
}
