package io.millrace.spark.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.junit.jupiter.api.Test;

class BatchWriteTest extends SinkTest {
  @Test
  void theRowsOfAllTasksAppearWithOneCommit() throws IOException {
    create(List.of(), Map.of());
    BatchWrite write = append();
    WriterCommitMessage[] messages =
        messages(runTask(write, 0, row(1, 1)), runTask(write, 1, row(2, null)));
    assertRows();
    write.commit(messages);
    assertRows(row(1, 1), row(2, null));
    assertThat(countFiles("snapshot-")).isEqualTo(1);
  }

  @Test
  void theLaterTaskWinsAKeyWhicheverEndsFirst() throws IOException {
    create(List.of(), KEYED);
    BatchWrite write = append();
    WriterCommitMessage later = runTask(write, 1, row(1, 2));
    write.commit(messages(runTask(write, 0, row(1, 1)), later));
    assertRows(row(1, 2));
  }

  @Test
  void aWriterCopiesTheRowThatSparkReuses() throws IOException {
    create(List.of(), Map.of());
    BatchWrite write = append();
    try (DataWriter<InternalRow> writer = writer(write, 0)) {
      InternalRow reused = row(0, 0);
      for (int id = 0; id < 3; id++) {
        reused.setInt(0, id);
        writer.write(reused);
      }
      write.commit(messages(writer.commit()));
    }
    assertRows(row(0, 0), row(1, 0), row(2, 0));
  }

  @Test
  void anAbortedTaskLeavesNoFileAndItsRetryCountsOnce() throws IOException {
    create(List.of(), Map.of());
    BatchWrite write = append();
    try (DataWriter<InternalRow> writer = writer(write, 0)) {
      for (int id = 0; id < 1_000_000 && (id % 1000 > 0 || countFiles("data-") == 0); id++) {
        writer.write(row(id, id));
      }
      assertThat(countFiles("data-")).isPositive();
      writer.abort();
    }
    assertThat(countFiles("data-")).isZero();
    write.commit(messages(runTask(write, 0, row(1, 1))));
    assertRows(row(1, 1));
  }

  @Test
  void anAbortedJobDeletesTheFilesOfItsFinishedTasks() throws IOException {
    create(List.of(), Map.of());
    BatchWrite write = append();
    write.abort(messages(runTask(write, 0, row(1, 1)), null));
    assertThat(countFiles("data-") + countFiles("snapshot-")).isZero();
  }

  @Test
  void anAbortAfterTheCommitTakesNothingBack() throws IOException {
    create(List.of(), Map.of());
    BatchWrite write = append();
    WriterCommitMessage[] messages = messages(runTask(write, 0, row(1, 1)));
    write.commit(messages);
    write.abort(messages);
    assertRows(row(1, 1));
  }

  @Test
  void anOverwriteReplacesWhatItsKindSays() throws IOException {
    create(List.of("n"), Map.of());
    insert(row(1, 1), row(2, 2), row(3, 3));
    write(builder(Map.of()).overwriteDynamicPartitions(), row(4, 1));
    assertRows(row(4, 1), row(2, 2), row(3, 3));
    write(builder(Map.of()).overwrite(equalTo("n", 2)));
    assertRows(row(4, 1), row(3, 3));
    write(builder(Map.of()).truncate(), row(5, 5));
    assertRows(row(5, 5));
  }

  private BatchWrite append() {
    return builder(Map.of()).build().toBatch();
  }

  private static Predicate[] equalTo(String column, int value) {
    return new Predicate[] {
      new Predicate("=", new Expression[] {Expressions.column(column), Expressions.literal(value)})
    };
  }

  @Test
  void anAttemptStoresItsFilesBeforeItMayCommitAndDeletesThemIfItLoses() throws IOException {
    create(List.of(), KEYED);
    BatchWrite write = builder(Map.of()).build().toBatch();
    try (DataWriter<InternalRow> winner = writer(write, 0);
        DataWriter<InternalRow> loser = writer(write, 0)) {
      loser.writeAll(List.of(row(1, 1)).iterator());
      winner.writeAll(List.of(row(1, 2)).iterator());
      assertThat(countFiles("data-")).isEqualTo(2);

      write.commit(messages(sent(winner.commit())));
      loser.abort();
    }
    assertRows(row(1, 2));
    assertThat(countFiles("data-")).isEqualTo(1);
  }

  @Test
  void anAttemptThatIsKilledDuringItsCommitDeletesItsFiles() throws IOException {
    create(List.of(), KEYED);
    TaskContext task = TaskContext$.MODULE$.empty();
    TaskContext$.MODULE$.setTaskContext(task);
    try (DataWriter<InternalRow> writer = writer(builder(Map.of()).build().toBatch(), 0)) {
      writer.write(row(1, 1));
      writer.commit();
      task.markInterrupted("another attempt succeeded");
    } finally {
      TaskContext$.MODULE$.unset();
    }
    assertThat(countFiles("data-")).isZero();
  }
}
