package io.millrace.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.io.Storage;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A change that loses the race for its snapshot never undoes the winner's. */
class OvertakenChangeTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  static Stream<String> tables() {
    return Stream.of("", "primary-key=p,k;bucket=1;", "table.log.format=arrow;")
        .flatMap(kind -> Stream.of(kind, kind + "deletion-vectors.enabled=true;"));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aCompactionKeepsARowThatWasInsertedMeanwhile(String options) {
    Table table = filled(options);
    compactOvertakenBy(table, () -> Tables.write(table, rows(5)));
    assertThat(Tables.read(table)).containsExactlyInAnyOrderElementsOf(rows(1, 2, 3, 4, 5));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aCompactionBringsBackNoRowThatWasDeletedMeanwhile(String options) {
    Table table = filled(options);
    compactOvertakenBy(table, () -> delete(table, 1).commit());
    assertThat(Tables.read(table)).containsExactlyInAnyOrderElementsOf(rows(2, 3, 4));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void twoDeletesFromOneFileBothCountUnlessBothRewriteIt(String options) {
    Table table = filled(options);
    table.compact(TaskRunner.SEQUENTIAL);
    RowStatement slow = delete(table, 1);
    delete(table, 3).commit();
    if (options.contains("primary-key") || options.contains("deletion-vectors")) {
      slow.commit();
    } else {
      assertThatThrownBy(slow::commit)
          .isInstanceOf(CommitConflictException.class)
          .hasMessageContaining("Run the statement again");
      assertThat(Tables.read(table)).containsExactlyInAnyOrderElementsOf(rows(1, 2, 4));
      delete(table, 1).commit();
    }
    assertThat(Tables.read(table)).containsExactlyInAnyOrderElementsOf(rows(2, 4));
  }

  private static void compactOvertakenBy(Table table, Runnable winner) {
    AtomicBoolean isAhead = new AtomicBoolean(true);
    Storage overtaken =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("putIfAbsent")
                  && file.name().startsWith("snapshot-")
                  && isAhead.getAndSet(false)) {
                winner.run();
              }
            });
    assertThat(
            Table.open(overtaken, table.location(), "t")
                .orElseThrow()
                .compact(TaskRunner.SEQUENTIAL))
        .isPresent();
    assertThat(isAhead).isFalse();
  }

  private Table filled(String options) {
    Table table =
        Tables.create(
            directory,
            PaimonTable.FIELDS,
            List.of("p"),
            Tables.options(options + "write-only=true"));
    Tables.write(table, rows(1, 3));
    Tables.write(table, rows(2, 4));
    return table;
  }

  private static RowStatement delete(Table table, int key) {
    return new RowStatement(table, row -> rows(key).contains(row) ? null : row, List.of());
  }

  private static List<List<Object>> rows(int... keys) {
    return IntStream.of(keys).mapToObj(key -> Rows.of(0, key, 0)).toList();
  }
}
