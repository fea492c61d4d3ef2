package io.millrace.core.scan.fold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Worked examples of each engine. Every one is written in one commit and in a commit for each row,
 * and read as it is, through spills and after a compaction.
 */
class MergeEngineTest {
  private static final String AGGREGATION = "merge-engine=aggregation;";
  private static final String PARTIAL = "merge-engine=partial-update;";
  private static final AtomicType INT = AtomicType.INT;

  @TempDir(factory = InMemory.class)
  Path directory;

  private int tableCount;

  @Test
  void theGreatestSequenceFieldWinsAndNullIsTheOldest() {
    List<List<Object>> rows = List.of(add(1800, 1), add(900, 2), add(null, 3), remove(1000, 4));
    assertMerges("sequence.field=A", INT, rows, 1800, 1);
    assertMerges("sequence.field=a;sequence.field.sort-order=descending", INT, rows, 900, 2);
  }

  @Test
  void firstRowKeepsTheFirst() {
    assertMerges(
        "merge-engine=first-row;ignore-delete=true",
        INT,
        List.of(add(1, null), remove(1, 1), add(2, 2)),
        1,
        null);
  }

  @Test
  void partialUpdateOverwritesWithValuesOnly() {
    assertMerges(PARTIAL, INT, List.of(add(1, 2), add(null, 3), add(4, null)), 4, 3);
  }

  @Test
  void partialUpdateFollowsTheSequenceFieldAcrossCommits() {
    assertMerges(
        PARTIAL + "sequence.field=a", INT, List.of(add(1, 10), add(3, null), add(2, 20)), 3, 20);
  }

  @Test
  void aRetractionThatWouldEmptyARequiredColumnIsNotWritten() {
    Table table = create(AGGREGATION, INT.notNull());
    assertThatThrownBy(() -> Tables.write(table, List.of(remove(1, 1))))
        .hasMessageContaining("cannot retract every column");
  }

  @Test
  void aRowThatComesBackHasNothingOfItsDeleteRecord() {
    assertMerges(
        PARTIAL + "partial-update.remove-record-on-delete=true",
        INT,
        List.of(add(10, 1), remove(5, 9), add(1, null)),
        1,
        null);
  }

  @Test
  void aDeleteThatWouldSeedARequiredColumnIsNotWritten() {
    Table table =
        create(
            AGGREGATION
                + "aggregation.remove-record-on-delete=true;fields.b.aggregate-function=min",
            INT.notNull());
    assertThatThrownBy(() -> Tables.write(table, List.of(remove(1, 1))))
        .hasMessageContaining("DROP NOT NULL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"write-only=true", "deletion-vectors.enabled=true"})
  void aRetractionWaitsForItsAdditionThroughCompactions(String mode) {
    Table table = create(AGGREGATION + "fields.default-aggregate-function=sum;" + mode, INT);
    Tables.write(table, List.of(remove(1, 5)));
    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(Tables.read(table)).isEmpty();
    Tables.write(table, List.of(add(1, 7)));
    assertThat(Tables.read(table)).containsExactly(add(0, 2));
  }

  @Test
  void whatASequenceGroupRemovedOnlyACurrentAdditionBringsBack() {
    String options =
        PARTIAL + "fields.a.sequence-group=b;partial-update.remove-record-on-sequence-group=a";
    Table table = create(options, INT);
    for (List<Object> row : List.of(remove(5, 1), add(4, 2), add(null, 3), remove(3, 4))) {
      Tables.write(table, List.of(row));
      assertThat(Tables.read(table)).as("after %s", row).isEmpty();
    }
    assertMerges(options, INT, List.of(add(1, 1), remove(5, 2), add(4, 3), add(5, 4)), 5, 4);
  }

  @Test
  void aSequenceGroupTakesOnlyCurrentRecordsButAggregatesStaleOnesToo() {
    String group = PARTIAL + "fields.a.sequence-group=b;";
    assertMerges(group, INT, List.of(add(2, 20), add(1, 10), add(null, 30)), 2, 20);
    assertMerges(group, INT, List.of(add(2, 20), add(2, null)), 2, null);
    assertMerges(group, INT, List.of(add(2, 20), remove(3, 20)), 3, null);
    String sum = group + "fields.b.aggregate-function=sum";
    assertMerges(sum, INT, List.of(add(2, 20), add(1, 10)), 2, 30);
    assertMerges(sum, INT, List.of(remove(1, 5), add(2, 7)), 2, 7);
    assertMerges(
        group + "fields.b.aggregate-function=listagg",
        AtomicType.STRING,
        List.of(add(2, "late"), add(1, "early")),
        2,
        "early,late");
  }

  @ParameterizedTest
  @CsvSource({
    "sum, 9",
    "product, 24",
    "min, 2",
    "max, 4",
    "last_value,",
    "last_non_null_value, 2",
    "first_value,",
    "first_non_null_value, 3"
  })
  void aggregatesNumbers(String function, Integer expected) {
    assertMerges(
        AGGREGATION + "fields.b.aggregate-function=" + function,
        INT,
        List.of(add(1, null), add(1, 3), add(1, 4), add(1, 2), add(1, null)),
        1,
        expected);
  }

  @Test
  void aSpillThresholdChangesNoFoldedRow() {
    String group = PARTIAL + "fields.a.sequence-group=b;";
    assertSpillsAlike(
        group + "ignore-delete=false", List.of(remove(null, 7), add(null, 8), add(null, 9)));
    assertSpillsAlike(
        group + "fields.b.aggregate-function=sum", List.of(remove(1, 5), remove(2, 3), add(3, 1)));
    assertSpillsAlike(
        group + "fields.b.aggregate-function=first_non_null_value",
        List.of(add(5, null), add(3, 1), add(6, 2)));
    assertSpillsAlike(
        AGGREGATION
            + "aggregation.remove-record-on-delete=true;fields.b.aggregate-function=first_value",
        List.of(add(1, 1), remove(2, 2), add(3, 3)));
  }

  @Test
  void aggregationRetracts() {
    String sum = AGGREGATION + "fields.default-aggregate-function=sum;";
    assertMerges(sum, INT, List.of(remove(1, 5), remove(1, 5)), -2, -10);
    assertMerges(sum + "fields.b.ignore-retract=true", INT, List.of(add(3, 7), remove(1, 5)), 2, 7);
    assertMerges(
        sum + "aggregation.remove-record-on-delete=true",
        INT,
        List.of(add(10, 10), remove(null, null), add(1, 1)),
        1,
        1);
  }

  @Test
  void aggregatesCollections() {
    DataType array = new ArrayType(INT, true);
    List<List<Object>> rows =
        List.of(add(1, Rows.of(1, 2)), add(1, Rows.of(2, 3)), remove(null, Rows.of(1)));
    String collect = AGGREGATION + "fields.b.aggregate-function=collect;";
    assertMerges(collect, array, rows, 1, Rows.of(2, 2, 3));
    assertMerges(collect + "fields.b.distinct=true", array, rows, 1, Rows.of(2, 3));
    assertMerges(
        AGGREGATION + "fields.b.aggregate-function=merge_map",
        MapType.of(INT.notNull(), INT),
        List.of(add(1, List.of(Rows.of(1, 1), Rows.of(2, 2))), add(1, List.of(Rows.of(1, 9)))),
        1,
        List.of(Rows.of(1, 9), Rows.of(2, 2)));
  }

  @Test
  void aFilterSeesTheFoldedValueOnly() {
    Table table = create(AGGREGATION + "fields.a.aggregate-function=sum", INT);
    Tables.write(table, List.of(add(600, 1)));
    Tables.write(table, List.of(add(700, null)));
    List<Field> fields = table.schema().fields();
    Function<Predicate, Integer> count =
        filter -> Tables.read(table.version(Options.EMPTY), fields, filter, 1).size();
    Predicate large = Predicate.test(fields.get(1), Domain.greaterThan(INT, Value.ofLong(1000)));
    Predicate first = Predicate.test(fields.get(2), Domain.equalTo(INT, Value.ofLong(1)));

    assertThat(count.apply(Predicate.and(List.of(large, first)))).isEqualTo(1);
    assertThat(count.apply(Predicate.test(fields.get(1), Domain.equalTo(INT, Value.ofLong(600)))))
        .isZero();
    assertThat(count.apply(Predicate.test(fields.get(2), Domain.NULL))).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "sum, ''",
    "product, ''",
    "sum, deletion-vectors.enabled=true",
    "sum, metadata.stats-mode=none",
    "sum, bucket=-1"
  })
  void aWriteThatWouldOverflowIsRefused(String function, String mode) {
    Table table =
        create(
            AGGREGATION + "fields.b.aggregate-function=" + function + ";" + mode,
            AtomicType.TINYINT);
    assertThatThrownBy(() -> Tables.write(table, List.of(add(1, 100), add(1, 100))))
        .hasMessageContainingAll(function, "column 'b'", "(k = 1)", "overflows");
    Tables.write(table, List.of(add(1, 100)));
    assertThatThrownBy(() -> Tables.write(table, List.of(add(1, 100))))
        .hasMessageContainingAll(function, "column 'b'", "(k = 1)", "overflows");

    new RowStatement(table, row -> add(1, 110), List.of(Rows.of(2, 1, 120, "+I"))).commit();
    assertThat(Tables.read(table)).containsExactlyInAnyOrder(add(1, 110), Rows.of(2, 1, 120, "+I"));
  }

  @Test
  void aRetractionThatWaitsDoesNotActOnAMovedRow() {
    Table table =
        create(
            AGGREGATION
                + "aggregation.remove-record-on-delete=true;fields.b.aggregate-function=sum",
            INT);
    Tables.write(table, List.of(Rows.of(1, null, 5, "-U"), Rows.of(2, 1, 7, "+I")));
    new RowStatement(table, row -> add(1, 7), List.of()).commit();
    assertThat(Tables.read(table)).containsExactly(add(1, 7));
  }

  @Test
  void onlyTheResultHasToFit() {
    Table table = create(AGGREGATION + "fields.b.aggregate-function=sum", AtomicType.BIGINT);
    long most = Long.MAX_VALUE;
    Tables.write(table, List.of(add(1, most), add(1, most), remove(null, most), add(1, -1L)));
    Tables.write(table, List.of(add(1, 1L)));
    assertThatThrownBy(() -> Tables.write(table, List.of(add(1, 1L))))
        .hasMessageContaining("overflows");
    assertThat(Tables.read(table)).containsExactly(add(1, most));
  }

  @ParameterizedTest
  @CsvSource({
    "sequence.field=a, 5, 6, 2, 20",
    "sequence.field=a, 4, 6, 1, 10",
    "sequence.field=a;sequence.field.sort-order=descending, 5, 4, 2, 20",
    "sequence.field=a;sequence.field.sort-order=descending, 6, 4, 1, 10",
    "fields.a.sequence-group=b;fields.b.aggregate-function=last_non_null_value, 4, 6, 1, 10"
  })
  void aCompactionTakesTheOlderRunAlongWhereARowCouldChange(
      String options, int first, int second, int files, int value) {
    Table table =
        create(
            PARTIAL + "num-sorted-run.compaction-trigger=3;compaction.size-ratio=50;" + options,
            INT);
    Tables.write(
        table, IntStream.range(0, 4000).mapToObj(k -> Rows.of(k * k, 5, 10, "+I")).toList());
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, List.of(add(first, 20)));
    Tables.write(table, List.of(add(second, null)));

    assertThat(table.newestVersion().files()).hasSize(files);
    assertThat(Tables.read(table)).contains(add(second, value));
  }

  @Test
  void noCompactionSumsRunsThatOverflowWithoutTheOlder() {
    Table table =
        create(
            AGGREGATION + "fields.b.aggregate-function=sum;num-sorted-run.compaction-trigger=3",
            AtomicType.TINYINT);
    Tables.write(
        table, IntStream.range(0, 2000).mapToObj(k -> Rows.of(k, k * k, -100, "+I")).toList());
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, List.of(add(1, 100)));
    Tables.write(table, List.of(add(1, 100)));

    assertThat(table.newestVersion().files()).hasSize(1);
    assertThat(Tables.read(table)).contains(add(1, 100));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        PARTIAL,
        "merge-engine=first-row",
        AGGREGATION + "fields.b.aggregate-function=max"
      })
  void aRetractionThatLaterReadsCouldNotMergeIsNotWritten(String options) {
    Table table = create(options, INT);
    assertThatThrownBy(() -> Tables.write(table, List.of(remove(1, 1))))
        .hasMessageContainingAll("-D", "ignore-delete");
    assertThat(table.store().commitLog().latest()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        AGGREGATION + "fields.b.aggregate-function=median|function 'median'",
        AGGREGATION + "fields.b.aggregate-function=listagg|does not apply to column 'b'",
        "fields.b.aggregate-function=sum|Set 'merge-engine'",
        PARTIAL + "fields.b.aggregate-function=sum|no sequence group",
        PARTIAL + "fields.a.sequence-group=k|is a key",
        PARTIAL + "ignore-delete=true;partial-update.remove-record-on-delete=true|contradicts",
        "merge-engine=first-row;sequence.field=a|first-row",
        "sequence.field=nothing|no column"
      })
  void contradictoryOptionsAreRefusedAtCreation(String options, String message) {
    assertThatThrownBy(() -> create(options, INT)).hasMessageContaining(message);
  }

  private void assertMerges(
      String options, DataType type, List<List<Object>> rows, Object a, Object b) {
    Table together = create(options, type);
    Tables.write(together, rows);
    Table apart = create(options, type);
    rows.forEach(row -> Tables.write(apart, List.of(row)));
    List<Field> columns = apart.schema().fields().subList(1, 3);
    Function<TableVersion, List<List<Object>>> read =
        version -> Tables.read(version, columns, Predicate.always(), 1);

    assertThat(read.apply(together.newestVersion())).containsExactly(Rows.of(a, b));
    assertThat(read.apply(apart.newestVersion())).containsExactly(Rows.of(a, b));
    apart.compact(TaskRunner.SEQUENTIAL);
    assertThat(read.apply(apart.newestVersion())).containsExactly(Rows.of(a, b));
    String lastWrite = Long.toString(apart.store().commitLog().latest().orElseThrow().id() - 1);
    Options spilling =
        new Options(Map.of("sort-spill-threshold", "2", "scan.snapshot-id", lastWrite));
    assertThat(read.apply(apart.version(spilling))).containsExactly(Rows.of(a, b));
  }

  private void assertSpillsAlike(String options, List<List<Object>> rows) {
    Table table = create(options + ";write-only=true", INT);
    rows.forEach(row -> Tables.write(table, List.of(row)));
    TableVersion spilling = table.version(new Options(Map.of("sort-spill-threshold", "2")));

    assertThat(Tables.read(spilling, table.schema().fields(), Predicate.always(), 1))
        .as(options)
        .hasSize(1)
        .isEqualTo(Tables.read(table));
  }

  private Table create(String options, DataType type) {
    Map<String, String> all = new HashMap<>();
    for (String pair : ("primary-key=k;bucket=1;rowkind.field=op;" + options).split(";")) {
      all.put(pair.split("=")[0], pair.split("=")[1]);
    }
    if (options.startsWith(AGGREGATION)) {
      all.put("fields.op.aggregate-function", "last_value");
    }
    List<Field> fields =
        List.of(
            new Field(0, "k", INT),
            new Field(1, "a", INT),
            new Field(2, "b", type),
            new Field(3, "op", AtomicType.STRING));
    return Tables.create(directory.resolve("t" + tableCount++), fields, List.of(), all);
  }

  private static List<Object> add(Object a, Object b) {
    return Rows.of(1, a, b, "+I");
  }

  private static List<Object> remove(Object a, Object b) {
    return Rows.of(1, a, b, "-D");
  }
}
