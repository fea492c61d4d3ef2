package io.millrace.spark.streaming;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.commit.Transaction;
import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.value.Field;
import io.millrace.core.write.NewFiles;
import io.millrace.spark.internal.StreamingInternals;
import io.millrace.spark.sink.RowWriter;
import io.millrace.spark.sink.StatementOptions;
import io.millrace.spark.sink.TaskResults;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.jspecify.annotations.Nullable;

/**
 * The driver's side of one micro-batch. The query's id, which its checkpoint keeps, and the batch's
 * number make it a transaction that the table takes once.
 */
final class EpochWrite implements StreamingWrite {
  private final String queryId;
  private final @Nullable Overwrite overwrite;
  private final Optional<Long> resumeAt;
  private final TableWrite write;
  private final RowShape shape;
  private final String tableName;
  private final TaskResults<NewFiles> results;
  private long committedEpoch = -1;

  EpochWrite(Table opened, LogicalWriteInfo info, Options options, @Nullable Overwrite overwrite) {
    this.queryId = info.queryId();
    this.overwrite = overwrite;
    this.tableName = opened.name();
    Optional<String> kinds = options.find(WriteOptions.OPERATION_COLUMN).map(String::strip);
    // The query has had its handle since it started, and columns may have been added.
    Table table = opened.reopenedAsSame();
    if (StatementOptions.mergesSchema(table, options)) {
      List<Field> columns = StatementOptions.mergedColumns(info.schema());
      table =
          table.mergedWith(
              columns.stream()
                  .filter(column -> kinds.filter(column.name()::equalsIgnoreCase).isEmpty())
                  .toList());
    }
    resumeAt = options.find(WriteOptions.RESUME_AT_BATCH);
    write = overwrite == null ? table.newWrite(options) : table.newOverwrite(options);
    results = new TaskResults<>(table, NewFiles.class, NewFiles::concat, write::abort);
    shape = RowShape.of(table, info.schema(), kinds);
  }

  @Override
  public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
    // After a restart, such a query gives other rows the number of an epoch that the table has.
    if (StreamingInternals.isContinuous()) {
      throw new UnsupportedFeatureException(
          "write the stream to table " + tableName,
          "continuous processing",
          "Use a trigger of micro-batches, such as Trigger.ProcessingTime.");
    }
    return new Factory(write, shape);
  }

  @Override
  public void commit(long epochId, WriterCommitMessage[] messages) {
    // Spark may repeat the call. Taken for a replay, it would discard the committed files.
    if (epochId == committedEpoch) {
      return;
    }
    boolean needsAllEarlier = overwrite == null && !resumeAt.equals(Optional.of(epochId));
    TableWrite once = write.once(new Transaction("query-" + queryId, epochId, needsAllEarlier));
    results.commit(
        messages,
        (files, runner) -> {
          if (overwrite != null) {
            overwrite.commit(once, files, runner);
          } else if (files.all().isEmpty()) {
            once.passEmpty();
          } else {
            once.commit(files, runner);
          }
        });
    committedEpoch = epochId;
  }

  @Override
  public void abort(long epochId, WriterCommitMessage[] messages) {
    results.abort(messages);
  }

  private record Factory(TableWrite write, RowShape shape) implements StreamingDataWriterFactory {
    @Override
    public DataWriter<InternalRow> createWriter(int partitionId, long taskId, long epochId) {
      return new RowWriter(
          write.newTaskWriter(partitionId),
          shape.fields(),
          shape.conversion().open(),
          shape.operationColumn());
    }
  }
}
