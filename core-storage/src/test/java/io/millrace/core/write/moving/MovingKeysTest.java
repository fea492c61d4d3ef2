package io.millrace.core.write.moving;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.io.Storage;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.expire.Orphans;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.Feeds;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.RemoteRunner;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.TaskWriter;
import io.millrace.core.write.change.CopiedChanges;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables of (p, k, v) that are partitioned by p, and whose key is k alone. */
class MovingKeysTest {
  private static final String PARTIAL =
      "merge-engine=partial-update;partial-update.remove-record-on-delete=true;";
  private static final String SUM =
      "merge-engine=aggregation;aggregation.remove-record-on-delete=true;fields.v.aggregate-function=sum;";
  private static final String FIRST = "merge-engine=first-row;changelog-producer=lookup;";

  @TempDir(factory = InMemory.class)
  Path directory;

  private final Map<Integer, List<Integer>> model = new HashMap<>();
  private String options = "";
  private Table created;
  private int unusedKey;

  /** In each round a write is staged, and others commit before it and between its attempts. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "write-only=true",
        "deletion-vectors.enabled=true",
        "changelog-producer=input;table.log.format=arrow",
        PARTIAL,
        SUM + "changelog-producer=input",
        FIRST
      })
  void ofRacingWritersTheLaterActsOnWhatTheEarlierLeft(String engine) throws Exception {
    Table table = create("dynamic-bucket.target-row-num=30;" + engine);
    Random random = new Random(engine.length());
    for (int round = 0; round < 3; round++) {
      Deque<Runnable> rivals = new ArrayDeque<>();
      rivals.add(() -> write(table, draw(random, 20)));
      rivals.add(
          round == 1 ? () -> overwrite(table, 1, 3, 50) : () -> write(table, draw(random, 3)));
      write(racing(rivals), draw(random, 150));
      assertThat(rivals).isEmpty();
      assertModel(table);
    }
    for (long id = 1; id <= requireNonNull(table.store().latest()).id(); id++) {
      Feeds.assertExact(table, id, Feeds.expected(table, id), new RandomData(id));
    }
    assertNoStrayFiles(table);
  }

  @Test
  void aWriterThatLosesTheRaceKeepsItsFilesAndReadsNoOlderOnes() throws Exception {
    Table table = create("write-only=true");
    write(table, inserts(0, 0, 100));
    Set<String> old = names(table);
    List<String> opened = new ArrayList<>();
    List<String> made = new ArrayList<>();
    AtomicBoolean hasLost = new AtomicBoolean();
    Storage storage =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("putIfAbsent") && !hasLost.getAndSet(true)) {
                write(
                    table,
                    List.of(change(2, 49, 1, RowKind.INSERT), change(2, 60, 1, RowKind.INSERT)));
              } else if (hasLost.get() && file.name().startsWith("data-")) {
                (call.equals("open")
                        ? opened
                        : call.equals("create") ? made : new ArrayList<String>())
                    .add(file.name());
              }
            });

    write(Table.open(storage, table.location(), "t").orElseThrow(), inserts(1, 50, 60));

    assertModel(table);
    assertThat(opened).isNotEmpty().doesNotContainAnyElementsOf(old);
    assertThat(made)
        .as("at most the deletes in the rival's bucket, under a later number")
        .hasSizeLessThan(2);
  }

  @Test
  void aRollbackBetweenAttemptsBringsKeysBackToBeMoved() throws Exception {
    Table table = create("write-only=true");
    write(table, inserts(0, 0, 10));
    write(table, inserts(1, 0, 10));

    write(
        racing(
            new ArrayDeque<>(List.<Runnable>of(() -> new Rollback(table.store()).toSnapshot(1)))),
        inserts(2, 0, 10));

    assertModel(table);
    assertNoStrayFiles(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "deletion-vectors.enabled=true", SUM, FIRST})
  void anOverwriteTakesItsKeysFromOtherPartitionsAndARivalsToo(String engine) throws Exception {
    Table table = create(engine);
    write(table, inserts(0, 0, 10));
    write(table, inserts(1, 10, 20));

    overwrite(
        racing(new ArrayDeque<>(List.<Runnable>of(() -> write(table, inserts(2, 20, 30))))),
        1,
        5,
        25);

    assertModel(table);
    long id = requireNonNull(table.store().latest()).id();
    Feeds.assertExact(table, id, Feeds.expected(table, id), new RandomData(1));
    assertNoStrayFiles(table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", PARTIAL, SUM, FIRST})
  void aStatementMovesRowsUnderEveryEngine(String engine) throws Exception {
    Table table = create(engine);
    write(table, inserts(0, 0, 2));
    write(table, inserts(1, 2, 3));

    new RowStatement(table, row -> has(row, 0) ? Rows.of(2, 0, 1) : row, List.of()).commit();
    assertThat(Tables.read(table))
        .containsExactlyInAnyOrder(Rows.of(2, 0, 1), Rows.of(0, 1, 1), Rows.of(1, 2, 1));

    assertThatThrownBy(
            new RowStatement(table, row -> has(row, 1) ? Rows.of(0, 2, 1) : row, List.of())::commit)
        .hasMessageContainingAll("(k = 2)", "another row has");
    RowStatement late = new RowStatement(table, row -> has(row, 1) ? null : row, List.of());
    overwrite(table, 3, 1, 2);
    assertThatThrownBy(late::commit).hasMessageContaining("some of the same keys");
    assertNoStrayFiles(table);
  }

  @Test
  void aWriteMendsAKeyThatPaimonLeftInSeveralPartitions() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "primary-key=k");
    paimon.write(
        "",
        write -> {
          for (int i = 0; i < 6; i++) {
            write.write(PaimonRows.toRow(PaimonTable.FIELDS, Rows.of(i % 3, i / 3, 0)), i % 2);
          }
        });

    write(
        paimon.inMillrace(),
        List.of(change(1, 0, 7, RowKind.INSERT), change(null, 1, null, RowKind.DELETE)));

    assertThat(paimon.readInPaimon()).containsExactly(Rows.of(1, 0, 7));
  }

  @ParameterizedTest
  @CsvSource({"merge-engine=deduplicate, upsert", "merge-engine=partial-update, INSERT OVERWRITE"})
  void aStatementDoesNotChangeAKeyThatHasSeveralRows(String engine, String wayOut)
      throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "primary-key=k;" + engine);
    List<List<Object>> rows = List.of(Rows.of(0, 1, 0), Rows.of(1, 1, 0), Rows.of(1, 2, 0));
    paimon.write(
        "",
        write -> {
          for (List<Object> row : rows) {
            write.write(PaimonRows.toRow(PaimonTable.FIELDS, row), 0);
          }
        });
    Table table = paimon.inMillrace();

    for (List<Object> changed : Arrays.asList(null, Rows.of(0, 1, 5))) {
      assertThatThrownBy(
              new RowStatement(table, row -> row.equals(rows.get(0)) ? changed : row, List.of())
                  ::commit)
          .hasMessageContainingAll("(k = 1)", "{0}", "{1}", wayOut);
    }
    assertThat(Tables.read(table)).containsExactlyInAnyOrderElementsOf(rows);
    assertNoStrayFiles(table);

    new RowStatement(table, row -> has(row, 2) ? null : row, List.of()).commit();
    if (wayOut.equals("upsert")) {
      write(table, inserts(0, 1, 2));
    } else {
      overwrite(table, 0, 1, 2);
    }
    new RowStatement(table, row -> Rows.of(0, 1, 5), List.of()).commit();
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 1, 5));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", PARTIAL, SUM})
  void aCopyFollowsAnUpdateToAnotherPartition(String engine) {
    Table table = create(engine);
    write(table, inserts(0, 1, 2));

    copyMove(table);

    assertThat(Tables.read(table)).containsExactly(Rows.of(2, 1, 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"partial-update", "aggregation"})
  void aCopyThatCannotDeleteRefusesAMove(String engine) {
    Table table = create("merge-engine=" + engine);

    assertThatThrownBy(() -> copyMove(table))
        .hasMessageContainingAll("Cannot copy", "moves a row to another partition");
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta", "changelog"})
  void theAuditLogRefusesRecordsThatHaveNoOrder(String mode) {
    Table table = create("changelog-producer=input");
    write(table, inserts(0, 0, 1));
    Options range =
        new Options(Map.of("incremental-between", "0,1", "incremental-between-scan-mode", mode));

    assertThatThrownBy(() -> TableView.AUDIT_LOG.of(range, table::version))
        .hasMessageContainingAll(mode, "keys move", "'auto'");
  }

  @ParameterizedTest
  @ValueSource(strings = {SUM, "merge-engine=aggregation;fields.v.aggregate-function=sum"})
  void aRetractionThatWaitsForARowHoldsItsKeysPlace(String engine) {
    Table table = create(engine);
    write(table, List.of(change(0, 1, 5, RowKind.UPDATE_BEFORE)));
    Runnable rival = () -> write(table, List.of(change(0, 2, 5, RowKind.UPDATE_BEFORE)));

    write(
        racing(new ArrayDeque<>(List.of(rival))),
        List.of(
            change(1, 1, 7, RowKind.UPDATE_AFTER),
            change(1, 2, 7, RowKind.UPDATE_AFTER),
            change(0, 3, 5, RowKind.UPDATE_BEFORE),
            change(1, 3, 7, RowKind.UPDATE_AFTER)));

    assertThat(Tables.read(table))
        .containsExactlyInAnyOrder(Rows.of(0, 1, 2), Rows.of(0, 2, 2), Rows.of(0, 3, 2));
  }

  @Test
  void aDynamicOverwriteReplacesOnlyThePartitionsInWhichItsKeysEnd() {
    Table table = create("");
    Tables.write(table, List.of(Rows.of(0, 8, 0), Rows.of(1, 9, 0)));
    TableWrite write = table.newOverwrite(Options.EMPTY);

    Overwrite.ofWrittenPartitions()
        .commit(
            write,
            Tables.runTask(write, 0, List.of(Rows.of(0, 1, 1), Rows.of(1, 1, 2)), 16),
            TaskRunner.SEQUENTIAL);

    assertThat(Tables.read(table)).containsExactlyInAnyOrder(Rows.of(0, 8, 0), Rows.of(1, 1, 2));
  }

  @Test
  void onlyFilesAroundTheKeysAreOpened() {
    Table table = create("write-only=true");
    write(table, inserts(0, 0, 100));
    write(table, inserts(1, 200, 300));
    Set<String> far = names(table);
    write(table, inserts(2, 100, 200));
    List<String> opened = new ArrayList<>();
    Storage storage = new ObservedStorage((call, file) -> opened.add(file.name()));

    write(Table.open(storage, table.location(), "t").orElseThrow(), inserts(0, 150, 160));

    assertThat(opened).doesNotContainAnyElementsOf(far);
    assertThat(Tables.read(table)).hasSize(300);
  }

  @Test
  void keysAreFoundInMoreRunsThanOneSearchOpens() throws Exception {
    Table table = create("write-only=true;write-buffer-size=1 mb");
    Tables.write(table, IntStream.range(0, 140).mapToObj(k -> Rows.of(k % 70, k, 0)).toList());

    write(table, inserts(0, 0, 140));

    assertModel(table);
  }

  @ParameterizedTest
  @CsvSource({
    "dynamic-bucket.target-row-num=100, 100 100 100 50",
    "dynamic-bucket.target-row-num=50;dynamic-bucket.max-buckets=2, 175 175",
    "dynamic-bucket.initial-buckets=2;dynamic-bucket.target-row-num=100, 100 100 75 75"
  })
  void tasksShareTheRoomOfBuckets(String sizing, String sizes) {
    Table table = create("write-only=true;" + sizing);
    write(table, inserts(0, 0, 150));
    write(table, inserts(0, 150, 350));

    assertThat(
            table.newestVersion().files().stream()
                .collect(
                    Collectors.groupingBy(
                        entry -> entry.bucket().number(),
                        TreeMap::new,
                        Collectors.summingLong(entry -> entry.file().rowCount())))
                .values())
        .map(Object::toString)
        .containsExactly(sizes.split(" "));
  }

  @Test
  void theStagedFilesOfADeadWriterAreOrphans() throws Exception {
    Table table = create("");
    write(table, inserts(0, 0, 1));
    Tables.runTask(table.newWrite(Options.EMPTY), 0, List.of(Rows.of(1, 1, 1)), 1);

    assertThat(
            new Orphans(table.store(), false)
                .remove(Long.MAX_VALUE, false, TaskRunner.SEQUENTIAL)
                .count())
        .isEqualTo(1);
    assertNoStrayFiles(table);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      bucket=2                                                                                                 | a fixed 'bucket'
      sequence.field=v                                                                                         | 'sequence.field'
      ignore-delete=true                                                                                       | 'ignore-delete'
      merge-engine=aggregation;fields.default-aggregate-function=sum                                           | an aggregate function
      merge-engine=partial-update;fields.v.sequence-group=p                                                    | a sequence group
      merge-engine=partial-update;fields.v.sequence-group=v;partial-update.remove-record-on-sequence-group=v   | remove-record-on-sequence-group
      """)
  void refusesWhatCouldLeaveAKeyTwiceOrInTheWrongPlace(String refused, String name) {
    assertThatThrownBy(() -> create(refused))
        .isInstanceOf(UnsupportedFeatureException.class)
        .hasMessageContainingAll("lacks a partition column", name, "add every partition column");
  }

  private Table create(String more) {
    options = more;
    created =
        Tables.create(
            directory, PaimonTable.FIELDS, List.of("p"), Tables.options("primary-key=k;" + more));
    return created;
  }

  /** An observer cannot be sent to a task. */
  private TaskRunner runnerFor(Table table) {
    return table.equals(created) ? new RemoteRunner() : TaskRunner.SEQUENTIAL;
  }

  /** The table, where each attempt to publish lets the next rival go first. */
  private Table racing(Deque<Runnable> rivals) {
    Storage storage =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("putIfAbsent")
                  && file.name().startsWith("snapshot-")
                  && !rivals.isEmpty()) {
                rivals.remove().run();
              }
            });
    return Table.open(storage, Location.of(directory), "t").orElseThrow();
  }

  /**
   * A delete names a wrong partition, or none. The first key is new, so that every engine has
   * something to commit.
   */
  private List<List<Integer>> draw(Random random, int count) {
    Stream<List<Integer>> drawn =
        Stream.generate(
                () ->
                    options.endsWith(FIRST) || random.nextInt(4) > 0
                        ? change(
                            random.nextInt(3),
                            random.nextInt(120),
                            random.nextInt(100),
                            RowKind.INSERT)
                        : change(
                            random.nextBoolean() ? null : random.nextInt(5),
                            random.nextInt(120),
                            null,
                            RowKind.DELETE))
            .limit(count);
    return Stream.concat(Stream.of(change(0, --unusedKey, 0, RowKind.INSERT)), drawn).toList();
  }

  private static List<List<Integer>> inserts(int partition, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(key -> change(partition, key, 1, RowKind.INSERT))
        .toList();
  }

  private static List<Integer> change(Integer partition, int key, Integer value, RowKind kind) {
    return Arrays.asList(partition, key, value, kind.code());
  }

  /** By two tasks, whose buffers are so small that the keys are placed by several too. */
  private void write(Table table, List<List<Integer>> changes) {
    TableWrite write =
        table.newWrite(
            new Options(
                options.contains("write-buffer-size")
                    ? Map.of()
                    : Map.of("write-buffer-size", "2 kb")));
    List<Field> columns =
        Stream.concat(write.fields().stream(), Stream.of(SystemFields.VALUE_KIND)).toList();
    List<NewFiles> files = new ArrayList<>();
    for (int task = 0; task < 2; task++) {
      try (TaskWriter writer = write.newTaskWriter(task)) {
        List<List<Integer>> part =
            changes.subList(changes.size() * task / 2, changes.size() * (task + 1) / 2);
        writer.writeWithKinds(
            Rows.toBatch(columns, part.stream().map(change -> Rows.of(change.toArray())).toList()));
        files.add(writer.finish());
      }
    }
    write.commit(NewFiles.concat(files), runnerFor(table));
    for (List<Integer> change : changes) {
      model.compute(
          change.get(1),
          (key, old) ->
              change.get(3) == RowKind.DELETE.code()
                  ? null
                  : old == null ? change : merged(old, change));
    }
  }

  private List<Integer> merged(List<Integer> old, List<Integer> change) {
    if (!options.contains("merge-engine")) {
      return change;
    }
    return options.contains(FIRST)
        ? old
        : List.of(old.get(0), old.get(1), change.get(2) + (options.contains(SUM) ? old.get(2) : 0));
  }

  /** Copies an update that takes key 1 from partition 0 to partition 2. */
  private static void copyMove(Table table) {
    TableWrite write = table.newWrite(Options.EMPTY);
    BytesVector kinds = new BytesVector();
    Stream.of("-U", "+U").forEach(kind -> kinds.appendRepeated(Value.ofString(kind), 1));
    try (TaskWriter writer = write.newTaskWriter(0)) {
      CopiedChanges copy = new CopiedChanges(write.target(), writer);
      copy.write(
          Rows.toBatch(write.fields(), List.of(Rows.of(0, 1, 1), Rows.of(2, 1, 1))),
          kinds,
          "rowkind");
      copy.finish();
      write.commit(writer.finish(), TaskRunner.SEQUENTIAL);
    }
  }

  private void overwrite(Table table, int partition, int from, int to) {
    TableWrite write = table.newOverwrite(Options.EMPTY);
    Overwrite.ofWrittenPartitions()
        .commit(
            write,
            Tables.runTask(
                write,
                0,
                IntStream.range(from, to).mapToObj(key -> Rows.of(partition, key, 1)).toList(),
                16),
            runnerFor(table));
    model.values().removeIf(row -> row.get(0) == partition);
    inserts(partition, from, to).forEach(row -> model.put(row.get(1), row));
  }

  private void assertModel(Table table) throws Exception {
    List<List<Object>> expected =
        model.values().stream().map(row -> Rows.of(row.subList(0, 3).toArray())).toList();
    Tables.assertSameRows("Millrace", Tables.read(table), expected);
    Tables.assertSameRows("Paimon", new PaimonTable(directory).readInPaimon(), expected);
  }

  private static void assertNoStrayFiles(Table table) {
    assertThat(
            new Orphans(table.store(), false)
                .remove(Long.MAX_VALUE, true, TaskRunner.SEQUENTIAL)
                .count())
        .isZero();
  }

  private static Set<String> names(Table table) {
    return table.newestVersion().files().stream()
        .map(entry -> entry.file().name())
        .collect(Collectors.toSet());
  }

  private static boolean has(List<Object> row, int key) {
    return row.get(1).equals(Value.ofLong(key));
  }
}
