package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.commit.TableWrite;
import io.millrace.core.maintenance.Rescaler;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.write.NewFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RescalerTest {
  private static final String KEYED = "primary-key=p,k;bucket=2;write-only=true;";

  @TempDir(factory = InMemory.class)
  Path directory;

  /** A twin that is compacted instead must hold the same rows, also after a further write. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        KEYED,
        KEYED + "sequence.field=v;overwrite-upgrade=false",
        KEYED + "merge-engine=partial-update",
        KEYED + "merge-engine=aggregation;fields.v.aggregate-function=sum",
        KEYED + "merge-engine=first-row",
        KEYED + "deletion-vectors.enabled=true",
        KEYED + "changelog-producer=input",
        "bucket=2;bucket-key=k;write-only=true"
      })
  void keepsWhatRowsMean(String options) throws Exception {
    PaimonTable paimon = PaimonTable.create(directory.resolve("t"), options);
    Table twin = PaimonTable.create(directory.resolve("twin"), options).inMillrace();
    Random random = new Random(options.length());
    for (int i = 0; i < 3; i++) {
      List<List<Object>> rows = draw(random, 150);
      Tables.write(paimon.inMillrace(), rows);
      Tables.write(twin, rows);
    }
    twin.compact(TaskRunner.SEQUENTIAL);
    paimon.alter("bucket=5");

    Snapshot snapshot = rescale(paimon.inMillrace(), 5).orElseThrow();

    assertThat(snapshot.commit().kind()).isEqualTo(Snapshot.Kind.OVERWRITE);
    assertThat(snapshot.manifests().changelog()).isNull();
    assertThat(counts(paimon.inMillrace()).values()).containsOnly(5);
    Tables.assertSameRows("rescaled", paimon.readInPaimon(), Tables.read(twin));
    List<List<Object>> rows = draw(random, 150);
    paimon.insert(rows);
    Tables.write(twin, rows);
    Stream.of(twin, paimon.inMillrace()).forEach(table -> table.compact(TaskRunner.SEQUENTIAL));
    Tables.assertSameRows("written to", Tables.read(paimon.inMillrace()), Tables.read(twin));
    assertThat(rescale(paimon.inMillrace(), 5)).isEmpty();
  }

  @Test
  void keepsTheOrderOfAKeysRowsInAnAppendTable() throws Exception {
    Table table = PaimonTable.create(directory, "bucket=3;bucket-key=k").inMillrace();
    for (int i = 0; i < 4; i++) {
      int first = 100 * i;
      Tables.write(
          table, IntStream.range(first, first + 100).mapToObj(v -> Rows.of(0, v % 7, v)).toList());
    }
    rescale(table, 2);

    Map<Object, List<Long>> values = new HashMap<>();
    for (List<Object> row : Tables.read(table)) {
      values.computeIfAbsent(row.get(1), k -> new ArrayList<>()).add(((Value) row.get(2)).asLong());
    }
    assertThat(values).hasSize(7).allSatisfy((key, list) -> assertThat(list).isSorted());
    assertThat(Tables.read(table)).hasSize(400);
  }

  @Test
  void doesNotReadTheKindColumnAgain() {
    List<Field> fields =
        List.of(new Field(0, "k", AtomicType.INT), new Field(1, "op", AtomicType.STRING));
    Map<String, String> options =
        Map.of(
            "primary-key", "k",
            "bucket", "2",
            "rowkind.field", "op",
            "merge-engine", "aggregation",
            "fields.op.aggregate-function", "listagg",
            "fields.op.ignore-retract", "true");
    Table table = Tables.create(directory, fields, List.of(), options);
    Tables.write(table, List.of(Rows.of(1, "+I"), Rows.of(1, "+U"), Rows.of(2, "+I")));
    rescale(table, 3);

    assertThat(Tables.read(table)).containsExactlyInAnyOrder(Rows.of(1, "+I,+U"), Rows.of(2, "+I"));
  }

  @Test
  void keepsDeletesThatLateRowsMustLoseTo() throws Exception {
    PaimonTable paimon =
        PaimonTable.create(directory, KEYED + "sequence.field=v;compaction.delete-retention=1 d");
    paimon.write(List.of(Rows.of(0, 2, 1)), List.of(Rows.of(0, 1, 5)), "");
    paimon.alter("bucket=3");
    rescale(paimon.inMillrace(), 3);
    Tables.write(paimon.inMillrace(), List.of(Rows.of(0, 1, 4)));

    assertThat(paimon.readInPaimon()).containsExactly(Rows.of(0, 2, 1));
  }

  @Test
  void leavesDeletedRowsOut() throws Exception {
    PaimonTable keyed = PaimonTable.create(directory.resolve("keyed"), KEYED);
    keyed.insert(List.of(Rows.of(0, 1, 1), Rows.of(1, 2, 2), Rows.of(0, 3, 3)));
    keyed.write(List.of(), List.of(Rows.of(0, 1, 1), Rows.of(1, 2, 2)), "");
    PaimonTable append =
        PaimonTable.create(
            directory.resolve("append"), "bucket=1;bucket-key=k;deletion-vectors.enabled=true");
    append.insert(List.of(Rows.of(0, 1, 1), Rows.of(0, 3, 3)));
    append.mask(append.inMillrace().newestVersion().files().get(0), 0);

    for (PaimonTable each : List.of(keyed, append)) {
      Snapshot snapshot = rescale(each.inMillrace(), 4).orElseThrow();
      assertThat(each.readInPaimon()).containsExactly(Rows.of(0, 3, 3));
      assertThat(each.inMillrace().store().manifests().indexes(snapshot)).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lookup", "full-compaction"})
  void logsPendingChangesFirst(String producer) throws Exception {
    Table table =
        PaimonTable.create(directory, KEYED + "changelog-producer=" + producer).inMillrace();
    Tables.write(table, List.of(Rows.of(0, 1, 1), Rows.of(0, 2, 2)));
    long id = rescale(table, 3).orElseThrow().id();

    Snapshot before = table.store().snapshots().find(id - 1).orElseThrow();
    assertThat(before.commit().kind()).isEqualTo(Snapshot.Kind.COMPACT);
    assertThat(before.counts().changelog()).isEqualTo(2);
    assertThat(table.compact(TaskRunner.SEQUENTIAL)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void conflictsOnlyWithNewRowsInItsPartitions(int partition) throws Exception {
    Table table = PaimonTable.create(directory, KEYED).inMillrace();
    Tables.write(table, List.of(Rows.of(0, 1, 1)));
    Set<BinaryRow> chosen = counts(table).keySet();
    AtomicBoolean isFirst = new AtomicBoolean(true);
    TaskRunner racing =
        new TaskRunner() {
          @Override
          public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
            if (isFirst.getAndSet(false)) {
              Tables.write(table, List.of(Rows.of(partition, 2, 2)));
            }
            return SEQUENTIAL.run(description, tasks);
          }
        };
    Rescaler rescaler = new Rescaler(table.store(), racing);

    if (partition == 0) {
      assertThatThrownBy(() -> rescaler.rescale(chosen, 3))
          .isInstanceOf(CommitConflictException.class);
      assertThat(counts(table).values()).containsExactly(2);
    } else {
      rescaler.rescale(chosen, 3);
      assertThat(counts(table).values()).containsExactlyInAnyOrder(2, 3);
    }
    assertThat(Tables.read(table)).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {KEYED, "bucket=2;bucket-key=k"})
  void laterWritesUseACountThatNoSchemaHas(String options) throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, options);
    Table table = paimon.inMillrace();
    Tables.write(table, List.of(Rows.of(0, 1, 1)));
    rescale(table, 3);
    rescale(table, 7);
    Tables.write(table, List.of(Rows.of(0, 2, 2), Rows.of(1, 3, 3)));

    assertThat(counts(table).values()).containsExactlyInAnyOrder(7, 2);
    assertThat(paimon.readInPaimon()).hasSize(3);
  }

  @Test
  void aWriteThatBeganBeforeConflicts() throws Exception {
    Table table = PaimonTable.create(directory, KEYED).inMillrace();
    Tables.write(table, List.of(Rows.of(0, 1, 1)));
    TableWrite write = table.newWrite(Options.EMPTY);
    NewFiles files = Tables.runTask(write, 0, List.of(Rows.of(0, 1, 2)), 8);
    rescale(table, 3);

    assertThatThrownBy(() -> write.commit(files, TaskRunner.SEQUENTIAL))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("has 3 buckets");
  }

  private static List<List<Object>> draw(Random random, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                Rows.of(
                    random.nextInt(2),
                    random.nextInt(100),
                    random.nextInt(5) == 0 ? null : random.nextInt(1000)))
        .toList();
  }

  private static Optional<Snapshot> rescale(Table table, int count) {
    return new Rescaler(table.store(), TaskRunner.SEQUENTIAL)
        .rescale(counts(table).keySet(), count);
  }

  private static Map<BinaryRow, Integer> counts(Table table) {
    Map<BinaryRow, Integer> counts = new HashMap<>();
    table
        .newestVersion()
        .files()
        .forEach(entry -> counts.put(entry.bucket().partition(), entry.bucket().total()));
    return counts;
  }
}
