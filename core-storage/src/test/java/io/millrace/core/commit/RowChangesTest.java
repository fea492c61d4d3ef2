package io.millrace.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.version.TableVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Row-level changes of a table of (p, k, v), against a map and against each other. */
class RowChangesTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field(0, "p", AtomicType.INT),
          new Field(1, "k", AtomicType.INT),
          new Field(2, "v", AtomicType.INT));
  private static final String KEYED = "primary-key=p,k;bucket=2;";
  private static final String VECTORS = "deletion-vectors.enabled=true;";
  private static final String SUM = "merge-engine=aggregation;fields.v.aggregate-function=sum;";
  private static final String PARTIAL = "merge-engine=partial-update;";
  private static final int KEYS = 40;

  @TempDir(factory = InMemory.class)
  Path directory;

  static Stream<String> tables() {
    Stream<String> keyed =
        Stream.of(
                "",
                "sequence.field=v;",
                "ignore-delete=true;",
                SUM,
                SUM + "aggregation.remove-record-on-delete=true;",
                PARTIAL,
                PARTIAL + "partial-update.remove-record-on-delete=true;")
            .flatMap(
                engine ->
                    Stream.of(
                            "",
                            VECTORS,
                            "changelog-producer=lookup",
                            "changelog-producer=full-compaction")
                        .map(mode -> KEYED + engine + mode));
    return Stream.concat(
        keyed,
        Stream.of(
            KEYED + "merge-engine=first-row;changelog-producer=lookup",
            KEYED + "changelog-producer=input",
            KEYED + "changelog-producer=input;sequence.field=v",
            KEYED + SUM + "write-only=true;" + VECTORS,
            "primary-key=p,k;dynamic-bucket.target-row-num=8;changelog-producer=input",
            "primary-key=p,k;dynamic-bucket.target-row-num=8;" + SUM,
            "",
            VECTORS,
            "bucket=2;bucket-key=k;",
            "bucket=2;bucket-key=k;deletion-vectors.bitmap64=true;" + VECTORS));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void statementsDoWhatSqlSaysUnderEveryEngine(String options) {
    Table table = create(options + ";snapshot.num-retained.min=100");
    Random random = new Random(options.hashCode());
    Map<List<Object>, Integer> model = new HashMap<>();
    for (int step = 0; step < 7; step++) {
      // A late row under 'sequence.field' would lose to its key's delete record, as any insert
      // does.
      int fresh = 1000 * (step + 1);
      Map<List<Object>, Integer> before = new HashMap<>(model);
      Map<List<Object>, List<Object>> fates = new HashMap<>();
      int shift = step % 5 == 4 ? 1 : 0;
      model.clear();
      before.forEach(
          (key, value) -> {
            int draw = random.nextInt(8);
            Integer changed =
                draw == 1 ? null : draw == 2 ? Integer.valueOf(random.nextInt(fresh)) : value;
            List<Object> row =
                Rows.of(
                    key.get(0),
                    (number(key, 1) + shift) % KEYS,
                    shift > 0 ? Integer.valueOf(fresh) : changed);
            if (draw > 0) {
              fates.put(key, row);
              model.put(row.subList(0, 2), number(row, 2));
            }
          });
      List<List<Object>> inserts = new ArrayList<>();
      for (int i = 0; i < 15; i++) {
        List<Object> row = Rows.of(random.nextInt(2), random.nextInt(KEYS), fresh);
        if (!model.containsKey(row.subList(0, 2))) {
          model.put(row.subList(0, 2), fresh);
          inserts.add(row);
        }
      }
      new RowStatement(table, row -> fates.get(row.subList(0, 2)), inserts).commit();

      List<List<Object>> expected =
          model.entrySet().stream()
              .map(row -> Rows.of(row.getKey().get(0), row.getKey().get(1), row.getValue()))
              .toList();
      Tables.assertSameRows("step " + step, Tables.read(table), expected);
    }
    if (options.contains("changelog-producer")) {
      Tables.assertSameRows("the replayed changelog", replay(table), Tables.read(table));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        KEYED,
        KEYED + "sequence.field=v",
        KEYED + PARTIAL + "partial-update.remove-record-on-delete=true"
      })
  void whatTheEngineCanExpressAddsOnlyTheChangedRows(String options) {
    Table table = filled(options);

    Snapshot commit =
        new RowStatement(table, row -> number(row, 1) == 1 ? null : incremented(row, 2), List.of())
            .commit()
            .orElseThrow();

    assertThat(commit.commit().kind()).isEqualTo(Snapshot.Kind.APPEND);
    assertThat(commit.counts().delta()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", VECTORS})
  void anAppendTableKeepsTheFilesThatItCan(String options) {
    Table table = filled(options);
    Tables.write(table, List.of(Rows.of(0, 100, 0)));
    List<ManifestEntry> before = table.newestVersion().files();

    new RowStatement(table, row -> number(row, 1) == 1 ? null : row, List.of()).commit();

    assertThat(table.newestVersion().files())
        .hasSize(2)
        .filteredOn(before::contains)
        .hasSize(options.isEmpty() ? 1 : 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        VECTORS,
        KEYED,
        KEYED + VECTORS,
        KEYED + SUM,
        KEYED + SUM + VECTORS,
        "primary-key=p,k"
      })
  void twoUpdatesOfOneRowConflict(String options) throws IOException {
    Table table = filled(options);
    increment(table, 1).commit();
    Set<Path> before = files();
    RowStatement slow = increment(table, 1);
    Set<Path> staged = files();
    staged.removeAll(before);
    increment(table, 1).commit();
    table.compact(TaskRunner.SEQUENTIAL);

    assertThatThrownBy(slow::commit)
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("Run the statement again");
    assertThat(Tables.read(table)).hasSize(KEYS).contains(Rows.of(0, 1, 2));
    assertThat(staged).isNotEmpty().doesNotContainAnyElementsOf(files());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {KEYED, KEYED + VECTORS, KEYED + SUM, KEYED + SUM + VECTORS, "primary-key=p,k"})
  void aStatementPassesWritesOfOtherKeysAndCompactions(String options) {
    Table table = filled(options);
    RowStatement passing = increment(table, 5);
    RowStatement overtaken = increment(table, 6);
    for (int i = 0; i < 3; i++) {
      Tables.write(
          table,
          IntStream.range(0, KEYS).filter(k -> k != 5).mapToObj(k -> Rows.of(0, k, 0)).toList());
      table.compact(TaskRunner.SEQUENTIAL);
    }

    assertThatThrownBy(overtaken::commit).hasMessageContaining("the same keys");
    passing.commit();
    assertThat(Tables.read(table)).hasSize(KEYS).contains(Rows.of(0, 5, 1), Rows.of(0, 6, 0));
  }

  @Test
  void twoStatementsDeleteDifferentRowsOfOneFile() {
    Table table = filled(VECTORS);
    RowStatement slow = new RowStatement(table, row -> number(row, 1) == 1 ? null : row, List.of());
    new RowStatement(table, row -> number(row, 1) == 2 ? null : row, List.of()).commit();
    slow.commit();

    assertThat(Tables.read(table))
        .hasSize(KEYS - 2)
        .doesNotContain(Rows.of(0, 1, 0), Rows.of(0, 2, 0));
  }

  @Test
  void aMovedRowDoesNotLoseToTheDeleteOfItsNewKey() {
    Table table = create(KEYED + "sequence.field=v");
    Tables.write(table, List.of(Rows.of(0, 1, 10), Rows.of(0, 2, 5)));
    new RowStatement(table, row -> number(row, 1) == 1 ? null : row, List.of()).commit();

    new RowStatement(table, row -> Rows.of(0, 1, 5), List.of()).commit();

    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 1, 5));
  }

  @Test
  void aMoveDoesNotEraseTheKeysThatTheStatementInserts() {
    Table table = create(KEYED + "sequence.field=v");
    Tables.write(table, List.of(Rows.of(0, 1, 10), Rows.of(0, 2, 5)));
    new RowStatement(
            table, row -> number(row, 1) == 2 ? Rows.of(0, 3, 5) : row, List.of(Rows.of(0, 1, 7)))
        .commit();
    assertThat(Tables.read(table)).containsExactlyInAnyOrder(Rows.of(0, 1, 10), Rows.of(0, 3, 5));
  }

  @Test
  void aFileWithAColumnThatTheStatementLacksIsNotCopied() {
    Table table = filled(KEYED + SUM);
    RowStatement slow = increment(table, 1);
    Table wider =
        table.alter(
            List.of(
                new SchemaChange.AddColumn(
                    List.of("c"), AtomicType.INT, null, SchemaChange.Position.LAST)));
    Tables.write(wider, IntStream.range(2, KEYS).mapToObj(k -> Rows.of(0, k, 0, 7)).toList());
    wider.compact(TaskRunner.SEQUENTIAL);

    assertThatThrownBy(slow::commit)
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("columns were changed");
  }

  @Test
  void aStatementThatErasesKeepsRetainedDeletes() {
    Table table = create(KEYED + "sequence.field=v;compaction.delete-retention=1 d");
    Tables.write(table, List.of(Rows.of(0, 1, 10), Rows.of(0, 2, 10)));
    new RowStatement(table, row -> number(row, 1) == 1 ? null : Rows.of(0, 2, 3), List.of())
        .commit();

    Tables.write(table, List.of(Rows.of(0, 1, 9)));

    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 2, 3));
  }

  /** Applies the changelog, checking that each retraction names the row as it stood. */
  private static List<List<Object>> replay(Table table) {
    Map<List<Object>, List<Object>> state = new HashMap<>();
    for (Snapshot snapshot : table.store().snapshots().all()) {
      TableVersion changes =
          TableView.AUDIT_LOG.of(
              table.version(
                  new Options(
                      Map.of("incremental-between", (snapshot.id() - 1) + "," + snapshot.id()))));
      for (List<Object> change :
          Tables.read(
              changes, TableView.AUDIT_LOG.columns(table.schema()), Predicate.always(), 1)) {
        List<Object> row = change.subList(1, 4);
        if (((Value) change.get(0)).asBytes()[0] == '-') {
          assertThat(state.remove(row.subList(0, 2))).isEqualTo(row);
        } else {
          assertThat(state.put(row.subList(0, 2), row)).isNull();
        }
      }
    }
    return List.copyOf(state.values());
  }

  private static RowStatement increment(Table table, int key) {
    return new RowStatement(table, row -> incremented(row, key), List.of());
  }

  private static List<Object> incremented(List<Object> row, int key) {
    return number(row, 1) == key ? Rows.of(row.get(0), key, number(row, 2) + 1) : row;
  }

  private Set<Path> files() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(Files::isRegularFile).collect(Collectors.toCollection(HashSet::new));
    }
  }

  private Table filled(String options) {
    Table table = create(options);
    Tables.write(table, IntStream.range(0, KEYS).mapToObj(k -> Rows.of(0, k, 0)).toList());
    return table;
  }

  private Table create(String options) {
    return Tables.create(directory, FIELDS, List.of("p"), Tables.options(options));
  }

  private static Integer number(List<Object> row, int column) {
    return row.get(column) == null ? null : (int) ((Value) row.get(column)).asLong();
  }
}
