package io.millrace.spark.sink;

import io.millrace.core.table.TableWrite;
import io.millrace.spark.source.SparkTaskRunner;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** The driver's side of a batch write: it gathers the tasks' files into one commit. */
final class AppendWrite implements BatchWrite {
  private final TableWrite write;
  private boolean commitStarted;

  AppendWrite(TableWrite write) {
    this.write = write;
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new RowWriter.Factory(write);
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    commitStarted = true;
    write.commit(WrittenFiles.of(messages), new SparkTaskRunner(SparkSession.active()));
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    // Spark also aborts after a failed commit, which alone knows whether its files may go.
    if (!commitStarted) {
      write.abort(WrittenFiles.of(messages));
    }
  }
}
