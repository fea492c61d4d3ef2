package io.millrace.spark.sink;

import io.millrace.core.api.Table;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.spark.internal.CachedQueries;
import io.millrace.spark.source.QueryStops;
import io.millrace.spark.source.SparkTaskRunner;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** What the tasks of one write have made, which the driver either commits or discards. */
public final class TaskResults<T> {
  private final Table table;
  private final Class<T> type;
  private final Function<List<T>, T> concat;
  private final Consumer<T> discard;
  private boolean commitStarted;

  public TaskResults(Table table, Class<T> type, Function<List<T>, T> concat, Consumer<T> discard) {
    this.table = table;
    this.type = type;
    this.concat = concat;
    this.discard = discard;
  }

  public void commit(WriterCommitMessage[] messages, BiConsumer<T, TaskRunner> commit) {
    commitStarted = true;
    try {
      QueryStops.run(
          () -> commit.accept(join(messages), new SparkTaskRunner(SparkSession.active())));
    } catch (CommitConflictException e) {
      // If it read a cache that another process has outdated, it would conflict every time.
      CachedQueries.refresh(table.location());
      throw e;
    }
    CachedQueries.refresh(table.location());
  }

  public void abort(WriterCommitMessage[] messages) {
    // Spark also aborts after a failed commit, which alone knows whether its files may go.
    if (!commitStarted) {
      discard.accept(join(messages));
    }
  }

  /** In task order. A task that failed has no message. */
  private T join(WriterCommitMessage[] messages) {
    return concat.apply(
        Stream.of(messages)
            .filter(Objects::nonNull)
            .map(message -> ((TaskReport) message).written(type))
            .toList());
  }
}
