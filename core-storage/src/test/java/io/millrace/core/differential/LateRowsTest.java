package io.millrace.core.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.SchemaChange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under a sequence field a delete outlasts every rewrite, and every release of Paimon agrees. */
class LateRowsTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field(0, "k", AtomicType.INT.notNull()), new Field(1, "version", AtomicType.INT),
          new Field(2, "v", AtomicType.INT), new Field(3, "op", AtomicType.STRING));
  private static final String PARTIAL =
      "merge-engine=partial-update;partial-update.remove-record-on-delete=true;";
  private static final String SUM =
      "merge-engine=aggregation;aggregation.remove-record-on-delete=true;fields.v.aggregate-function=sum;";
  private static final String VECTORS = "deletion-vectors.enabled=true;";
  private static final List<String> MODES =
      List.of(
          "",
          VECTORS,
          "force-lookup=true;",
          "changelog-producer=input;",
          "changelog-producer=lookup;",
          "changelog-producer=full-compaction;");

  @TempDir(factory = InMemory.class)
  Path directory;

  static Stream<String> tables() {
    return Stream.concat(
        Stream.of("", SUM).flatMap(engine -> MODES.stream().map(mode -> engine + mode)),
        Stream.of(
            PARTIAL,
            PARTIAL + VECTORS,
            PARTIAL + "changelog-producer=input;",
            VECTORS + "compaction.delete-retention=1 d;",
            SUM + "changelog-producer=lookup;compaction.delete-retention=1 d;"));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aLateRowLosesToEveryKindOfDelete(String options) throws Exception {
    Table table = create(options);
    Tables.write(table, IntStream.range(1, 6).mapToObj(k -> add(k, 5, 100)).toList());
    Tables.write(table, List.of(remove(1, 5, 100), remove(9, 5, 100)));
    new RowStatement(table, row -> has(row, 2) ? null : row, List.of()).commit();
    // This one erases: it deletes 3 and 4, and moves 5 to 4.
    new RowStatement(table, row -> has(row, 5) ? add(4, 1, 7) : null, List.of()).commit();
    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(table.compact(TaskRunner.SEQUENTIAL)).as("a second compaction").isEmpty();

    Tables.write(table, Stream.of(1, 2, 3, 5, 9).map(k -> add(k, 4, 50)).toList());
    assertThat(Tables.read(table)).containsExactly(add(4, 1, 7));
    table.compact(TaskRunner.SEQUENTIAL);

    Tables.write(table, List.of(add(1, 5, 1), add(2, 6, null), add(3, 4, 3)));
    assertHolds(add(1, 5, 1), add(2, 6, null), add(4, 1, 7));
  }

  @Test
  void everyReleaseReadsAroundTheDeletesUnderVectors() throws Exception {
    Table table = create(VECTORS);
    Tables.write(table, List.of(add(1, 5, 1), add(2, 5, 2)));
    Tables.write(table, List.of(remove(1, 5, 1), remove(3, 5, 3)));
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, List.of(add(1, 4, 1)));

    for (String release : Releases.ALL) {
      assertThat(Releases.reader(release).read(directory, FIELDS, List.of()))
          .as(release)
          .containsExactly(add(2, 5, 2));
    }
  }

  @Test
  void aDeleteOutlastsOverwritesRescalesAndSwitches() throws Exception {
    MillraceDriver driver = new MillraceDriver(directory);
    create("bucket=1;deletion-vectors.modifiable=true");
    driver.overwrite(
        FIELDS,
        Stream.of(remove(1, 5, 1), add(2, 5, 2))
            .map(row -> new Event(RowKind.INSERT, row))
            .toList(),
        true);
    for (String change :
        List.of(
            "deletion-vectors.enabled=true",
            "changelog-producer=lookup",
            "bucket=3",
            "deletion-vectors.enabled=false",
            "changelog-producer=full-compaction",
            "bucket=2")) {
      String[] option = change.split("=", 2);
      driver.alter(new SchemaChange.SetProperty(option[0], option[1]));
      if (option[0].equals("bucket")) {
        driver.rescale(Integer.parseInt(option[1]));
      }
      Tables.write(driver.open(), List.of(add(1, 4, 1)));
      assertHolds(add(2, 5, 2));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", SUM + VECTORS, PARTIAL + "changelog-producer=full-compaction;"})
  void withNoRetentionACompactionForgets(String options) throws Exception {
    Table table = create(options + "compaction.delete-retention=0 s");
    Tables.write(table, List.of(remove(1, 5, 1)));
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, List.of(add(1, 4, 1)));

    assertHolds(add(1, 4, 1));
  }

  @Test
  void aStatementLeavesADeleteInTheGroupThatRemovesRows() throws Exception {
    Table table =
        create(
            "merge-engine=partial-update;fields.v.sequence-group=op;partial-update.remove-record-on-sequence-group=v");
    Tables.write(table, List.of(add(1, 5, 10)));
    new RowStatement(table, row -> null, List.of()).commit();
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, List.of(add(1, 4, 9)));

    assertHolds();
  }

  private Table create(String options) {
    return Tables.create(
        directory,
        FIELDS,
        List.of(),
        Tables.options("primary-key=k;sequence.field=version;rowkind.field=op;" + options));
  }

  private void assertHolds(List<?>... rows) throws Exception {
    assertThat(new ArrayList<List<?>>(Tables.read(Tables.open(directory))))
        .containsExactlyInAnyOrder(rows);
    assertThat(new ArrayList<List<?>>(Releases.reader("2.1.0").read(directory, FIELDS, List.of())))
        .as("Paimon")
        .containsExactlyInAnyOrder(rows);
  }

  private static boolean has(List<Object> row, int key) {
    return row.get(0).equals(Value.ofLong(key));
  }

  private static List<Object> add(int key, int version, Integer value) {
    return Rows.of(key, version, value, "+I");
  }

  private static List<Object> remove(int key, int version, Integer value) {
    return Rows.of(key, version, value, "-D");
  }
}
