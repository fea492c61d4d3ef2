package io.millrace.spark.sink;

import io.millrace.core.api.Table;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.write.NewFiles;
import java.util.function.BiConsumer;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** The driver's side of a batch write: it gathers the tasks' files into one commit. */
final class FilesWrite implements BatchWrite {
  private final TableWrite write;
  private final BiConsumer<NewFiles, TaskRunner> commit;
  private final TaskResults<NewFiles> results;

  FilesWrite(TableWrite write, BiConsumer<NewFiles, TaskRunner> commit) {
    this.write = write;
    this.commit = commit;
    this.results =
        new TaskResults<>(Table.of(write.table()), NewFiles.class, NewFiles::concat, write::abort);
  }

  @Override
  public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
    return new RowWriter.Factory(write);
  }

  @Override
  public void commit(WriterCommitMessage[] messages) {
    results.commit(messages, commit);
  }

  @Override
  public void abort(WriterCommitMessage[] messages) {
    results.abort(messages);
  }
}
