package io.millrace.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Updates of keys, in a table of (p, k, v) whose two partitions have the even keys below 3,000. */
class MovedRowsTest {
  private static final String FIXED = "primary-key=p,k;bucket=2;";
  private static final int END = 3000;

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "primary-key=p,k;dynamic-bucket.target-row-num=500;read.batch-size=100",
        FIXED + "write-only=true",
        FIXED + "deletion-vectors.enabled=true",
        FIXED + "changelog-producer=input;sequence.field=v",
        FIXED + "merge-engine=aggregation;fields.v.aggregate-function=sum",
        FIXED + "merge-engine=partial-update;partial-update.remove-record-on-delete=true",
        FIXED + "merge-engine=first-row;changelog-producer=lookup"
      })
  void aRowMovesOnlyToAKeyThatIsFreeWhenTheStatementEnds(String options) throws IOException {
    Table table =
        Tables.create(directory, PaimonTable.FIELDS, List.of("p"), Tables.options(options));
    Tables.write(table, rows(IntStream.range(0, END / 2).map(k -> 2 * k)));

    assertRefused(table, k -> k == 2 ? 2998 : k, List.of(), "(p = 0, k = 2998)");
    assertRefused(table, k -> k < 2998 ? k + 2 : k, List.of(), "(p = 0, k = 2998)");
    assertRefused(table, k -> k < 4 ? 1 : k, List.of(), "moved rows: 2, distinct keys: 1");
    assertRefused(table, k -> k % 2998 == 0 ? 1 : k, List.of(), "several rows to one key");
    assertRefused(table, k -> k == 0 ? 1 : k, List.of(Rows.of(0, 1, 7)), "(p = 0, k = 1)");
    assertThatThrownBy(new RowStatement(table, row -> Rows.of(1, row.get(1), 7), List.of())::commit)
        .hasMessageContainingAll("(p = 1, k = ", "another row has");

    moving(table, k -> k + 2, List.of()).commit();
    moving(table, k -> k == 2 ? 4 : k == 4 ? 2 : k, List.of()).commit();
    moving(table, k -> k == 6 ? 0 : k, List.of()).commit();
    assertThat(Tables.read(table))
        .hasSize(END)
        .contains(Rows.of(0, 0, 4), Rows.of(0, 2, 2), Rows.of(0, 4, 0), Rows.of(0, END, END - 2));
  }

  private void assertRefused(
      Table table, IntUnaryOperator move, List<List<Object>> inserts, String cause)
      throws IOException {
    List<Path> before = files();
    assertThatThrownBy(moving(table, move, inserts)::commit)
        .hasMessageContainingAll(cause, "Nothing was changed");
    assertThat(files()).containsExactlyInAnyOrderElementsOf(before);
  }

  /** Changes the keys of partition 0. */
  private static RowStatement moving(
      Table table, IntUnaryOperator move, List<List<Object>> inserts) {
    return new RowStatement(
        table,
        row ->
            row.get(0).equals(Value.ofLong(0))
                ? Rows.of(0, move.applyAsInt((int) ((Value) row.get(1)).asLong()), row.get(2))
                : row,
        inserts);
  }

  private static List<List<Object>> rows(IntStream keys) {
    return keys.boxed().flatMap(k -> Stream.of(Rows.of(0, k, k), Rows.of(1, k, k))).toList();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }
}
