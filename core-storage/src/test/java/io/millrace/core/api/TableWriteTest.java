package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.commit.Committer;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.write.NewFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableWriteTest {
  private static final List<Field> FIELDS =
      List.of(new Field(0, "id", AtomicType.BIGINT), new Field(1, "note", AtomicType.STRING));

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void leavesOneRunHoweverManyTasksAndSpillsWroteIt() throws IOException {
    Table table = keyTable(Map.of("write-buffer-size", "1 kb"));
    List<List<Object>> rows =
        IntStream.range(0, 900).mapToObj(i -> Rows.of(i % 100, "row " + i)).toList();

    Tables.write(table, rows, 3, 50);

    assertThat(Tables.read(table)).containsExactlyElementsOf(rows.subList(800, 900));
    assertThat(dataFiles()).hasSize(1);
  }

  @Test
  void theLaterCommitWinsEvenIfItsWriteBeganFirst() throws IOException {
    Table table = keyTable(Map.of());
    TableWrite slow = table.newWrite(Options.EMPTY);
    NewFiles slowFiles = Tables.runTask(slow, 0, List.of(Rows.of(1, "slow")), 10);
    Tables.write(table, List.of(Rows.of(1, "quick")));
    Tables.write(table, List.of(Rows.of(1, "quicker"), Rows.of(2, "other")));

    slow.commit(slowFiles, TaskRunner.SEQUENTIAL);

    assertThat(Tables.read(table))
        .containsExactlyInAnyOrder(Rows.of(1, "slow"), Rows.of(2, "other"));
    assertThat(dataFiles()).hasSize(3);
  }

  @Test
  void aCommittedWriteSurvivesRunningOutOfMemoryInItsUpkeep() {
    Table table = keyTable(Map.of());
    TableWrite write =
        TableWrite.insert(
            new Committer(table.store()),
            Options.EMPTY,
            (store, options, buckets, written, runner) -> {
              throw new OutOfMemoryError("a test");
            });

    write.commit(Tables.runTask(write, 0, List.of(Rows.of(1, "kept")), 10), TaskRunner.SEQUENTIAL);

    assertThat(Tables.read(table)).containsExactly(Rows.of(1, "kept"));
  }

  @Test
  void aNullKeyFailsTheTaskAndLeavesNoFile() throws IOException {
    TableWrite write = keyTable(Map.of("write-buffer-size", "1 b")).newWrite(Options.EMPTY);
    List<List<Object>> rows = List.of(Rows.of(0, "spilled"), Rows.of(null, "no key"));

    assertThatThrownBy(() -> Tables.runTask(write, 0, rows, 1))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining("NOT NULL column 'id'");
    assertThat(dataFiles()).isEmpty();
  }

  @Test
  void fullCompactionLeavesOneTopLevelFileAndThenHasNothingToDo() {
    Table table = keyTable(Map.of());
    Tables.write(table, List.of(Rows.of(1, "old"), Rows.of(2, "kept")));
    Tables.write(table, List.of(Rows.of(1, "new")));

    assertThat(table.compact(TaskRunner.SEQUENTIAL)).isPresent();

    assertThat(table.newestVersion().files())
        .singleElement()
        .satisfies(entry -> assertThat(entry.file().level()).isEqualTo(5));
    assertThat(Tables.read(table)).containsExactly(Rows.of(1, "new"), Rows.of(2, "kept"));
    assertThat(table.compact(TaskRunner.SEQUENTIAL)).isEmpty();
  }

  @Test
  void compactionMovesALoneFileWithoutRewritingIt() throws IOException {
    Table table = keyTable(Map.of());
    Tables.write(table, List.of(Rows.of(1, "alone")));

    table.compact(TaskRunner.SEQUENTIAL);

    assertThat(dataFiles()).hasSize(1);
    assertThat(table.newestVersion().files().get(0).file().level()).isEqualTo(5);
  }

  @Test
  void aRowCommittedDuringACompactionSurvivesIt() {
    Table table = keyTable(Map.of());
    Tables.write(table, List.of(Rows.of(1, "first")));
    Tables.write(table, List.of(Rows.of(1, "second")));

    table.compact(
        new TaskRunner() {
          @Override
          public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
            Tables.write(table, List.of(Rows.of(1, "meanwhile")));
            return SEQUENTIAL.run(description, tasks);
          }
        });

    assertThat(Tables.read(table)).containsExactly(Rows.of(1, "meanwhile"));
  }

  @Test
  void packingKeepsTheOrderOfABucketedAppendTable() {
    Table table =
        Tables.create(directory, FIELDS, List.of(), Map.of("bucket", "1", "bucket-key", "id"));
    List<List<Object>> rows = IntStream.range(0, 6).mapToObj(i -> Rows.of(9 - i, "r")).toList();
    Tables.write(table, rows.subList(0, 4), 2, 10);
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, rows.subList(4, 6));

    assertThat(table.newestVersion().files()).hasSize(2);
    assertThat(Tables.read(table)).containsExactlyElementsOf(rows);
  }

  private Table keyTable(Map<String, String> extra) {
    Map<String, String> options = new HashMap<>(extra);
    options.put("primary-key", "id");
    options.put("bucket", "1");
    return Tables.create(directory, FIELDS, List.of(), options);
  }

  private List<Path> dataFiles() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).toList();
    }
  }
}
