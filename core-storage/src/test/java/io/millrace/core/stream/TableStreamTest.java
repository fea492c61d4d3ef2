package io.millrace.core.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.maintenance.Rescaler;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.version.Feed;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams of a table of (p, k, v). Each batch is read by a stream that has just been restarted. */
class TableStreamTest {
  private static final List<Field> FIELDS =
      List.of(
          new Field(0, "p", AtomicType.INT),
          new Field(1, "k", AtomicType.INT),
          new Field(2, "v", AtomicType.INT));
  private static final String KEYED = "primary-key=p,k;bucket=2;";
  private static final String SUM = "merge-engine=aggregation;fields.v.aggregate-function=sum;";
  private static final String KEEP_TWO = "snapshot.num-retained.min=2;snapshot.num-retained.max=2;";

  @TempDir(factory = InMemory.class)
  Path directory;

  private Position position;
  private Feed feed = Feed.AUDIT_LOG;

  @ParameterizedTest
  @ValueSource(
      strings = {
        KEYED,
        "primary-key=p,k;dynamic-bucket.target-row-num=5",
        KEYED + "changelog-producer=input",
        KEYED + "deletion-vectors.enabled=true",
        KEYED + SUM + "changelog-producer=lookup",
        KEYED + SUM + "changelog-producer=lookup;deletion-vectors.enabled=true",
        KEYED + SUM + "changelog-producer=full-compaction"
      })
  void theStateAndThenTheChangesAddUpToTheTable(String options) {
    Table table = create(KEEP_TWO + options);
    Random random = new Random(options.hashCode());
    String reading =
        "consumer-id=c;streaming-read-overwrite=true;read.stream.maxFilesPerTrigger=3;scan.dedicated-split-generation="
            + random.nextBoolean();
    Map<List<Object>, List<Object>> copy = new HashMap<>();
    for (int step = 0; step < 24; step++) {
      List<List<Object>> rows =
          Stream.generate(() -> Rows.of(random.nextInt(3), random.nextInt(12), random.nextInt(100)))
              .limit(8)
              .toList();
      if (step % 5 == 2) {
        new RowStatement(
                table,
                row ->
                    random.nextInt(4) == 0
                        ? null
                        : random.nextInt(4) == 0 ? Rows.of(row.get(0), row.get(1), -1) : row,
                List.of())
            .commit();
      } else {
        // Some writes leave their changelog to a later compaction, as does the one before the
        // start.
        TableWrite write = table.newWrite(new Options(Map.of("write-only", "" + (step % 3 == 0))));
        write.commit(Tables.runTask(write, 0, rows, 100), TaskRunner.SEQUENTIAL);
      }
      if (step >= 3 && (step == 3 || random.nextBoolean())) {
        batch(table, reading).forEach(change -> apply(change, copy, options.contains(SUM)));
      }
    }
    table.compact(TaskRunner.SEQUENTIAL);
    drain(table, reading).forEach(change -> apply(change, copy, options.contains(SUM)));

    Tables.assertSameRows("the copy", List.copyOf(copy.values()), Tables.read(table));
  }

  @Test
  void aLimitedFirstReadHasEveryFileOfALargeSection() {
    Table table =
        create(
            "primary-key=p,k;bucket=1;write-only=true;target-file-size=1 kb;source.split.target-size=4 kb");
    Tables.write(table, IntStream.range(0, 30_000).mapToObj(k -> Rows.of(0, k, k)).toList());
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, List.of(Rows.of(0, 0, 0), Rows.of(0, 29_999, 0)));

    assertThat(drain(table, "read.stream.maxFilesPerTrigger=1")).hasSize(30_000);
  }

  @Test
  void aBatchThatTakesAllGoesOnFromTheRestOfTheStateIntoTheChanges() {
    Table table = create("");
    write(table, 1, 2, 3);
    batch(table, "read.stream.maxFilesPerTrigger=1");
    write(table, 4);

    TableStream stream = open(table, "");
    assertThat(
            stream
                .plan(position, stream.advance(position, false), Predicate.always(), 1)
                .rowCount())
        .isEqualTo(3);
  }

  @Test
  void anEmittedOverwriteDeletesNoKeyThatMovesToAnotherDynamicBucket() {
    Table table = create(KEEP_TWO + "primary-key=p,k;dynamic-bucket.target-row-num=1");
    String options = "consumer-id=c;streaming-read-overwrite=true";
    write(table, 1, 2);
    drain(table, options);
    TableWrite overwrite = table.newOverwrite(Options.EMPTY);
    Overwrite.ofAll()
        .commit(
            overwrite,
            Tables.runTask(overwrite, 0, List.of(Rows.of(0, 2, 7)), 1),
            TaskRunner.SEQUENTIAL);
    write(table, 3, 4);

    assertThat(drain(table, options))
        .contains(Rows.of("-D", 0, 1, 0), Rows.of("-U", 0, 2, 0), Rows.of("+U", 0, 2, 7))
        .hasSize(5);
  }

  @Test
  void aRollbackIsAnOverwriteWhoseChangesItCanRead() {
    Table table = create("primary-key=p,k;bucket=1");
    write(table, 1, 2);
    drain(table, "");
    new Rollback(table.store()).toSnapshot(1);
    feed = Feed.NEW_ROWS;

    assertThatThrownBy(() -> batch(table, ""))
        .hasMessageContaining("snapshot 3 (ROLLBACK) overwrites");
    feed = Feed.AUDIT_LOG;
    assertThat(drain(table, ""))
        .singleElement()
        .satisfies(row -> assertThat(row).startsWith(Rows.of("-D", 0, 2).toArray()));
  }

  @Test
  void anAppendTableComesInOrderAndOnceWhateverIsCompacted() {
    Table table = create("");
    Tables.write(table, List.of(Rows.of(10, 1, 0), Rows.of(9, 2, 0)));
    Tables.write(table, List.of(Rows.of(9, 3, 0)));
    assertThat(keys(batch(table, "read.stream.maxRowsPerTrigger=2"))).containsExactly(2, 3);
    Tables.write(table, List.of(Rows.of(10, 4, 0), Rows.of(9, 5, 0)));
    table.compact(TaskRunner.SEQUENTIAL);
    Tables.write(table, List.of(Rows.of(9, 6, 0)));

    assertThat(keys(drain(table, ""))).containsExactly(1, 5, 4, 6);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      scan.mode=latest                                | [4]
      scan.snapshot-id=2                              | [2, 3, 4]
      scan.mode=from-snapshot;scan.snapshot-id=5      | [4]
      scan.mode=From-Snapshot-Full;scan.snapshot-id=2 | [1, 2, 3, 4]
      scan.timestamp-millis=0                         | [1, 2, 3, 4]
      scan.mode=compacted-full                        | [1, 2, 3, 4]
      """)
  void theModeSaysWhereItBegins(String options, String expected) {
    Table table = create("");
    write(table, 1, 2);
    table.compact(TaskRunner.SEQUENTIAL);
    write(table, 3);
    position = open(table, options).start();
    write(table, 4);

    assertThat(keys(drain(table, options))).hasToString(expected);
  }

  @Test
  void aTimeBeginsAtTheFirstCommitThatIsNotEarlier() throws InterruptedException {
    Table table = create("");
    write(table, 1);
    Thread.sleep(2);
    write(table, 2, 3);

    assertThat(
            keys(
                drain(
                    table,
                    "scan.timestamp-millis="
                        + table.store().snapshots().find(2).orElseThrow().commit().timeMillis())))
        .containsExactly(2, 3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      scan.snapshot-id=1                 | needs snapshot 1, which has expired
      scan.snapshot-id=9                 | needs snapshot 9, but the newest is 3
      scan.timestamp-millis=0            | may have expired
      scan.mode=latest;scan.tag-name=a   | does not go with
      scan.mode=from-snapshot            | does not go with
      scan.mode=soon                     | Invalid value
      read.stream.minRowsPerTrigger=5    | Set both
      """)
  void aStartThatCannotBeMetIsRefused(String options, String message) {
    Table table = create(KEEP_TWO);
    write(table, 1, 2, 3);

    assertThatThrownBy(() -> open(table, options).start()).hasMessageContaining(message);
  }

  @Test
  void itOutlivesItsOwnSnapshotButNotTheNext() {
    Table table = create(KEEP_TWO + "compaction.min.file-num=100");
    assertThat(batch(table, "")).isEmpty();
    write(table, 1);
    drain(table, "");
    write(table, 2, 3);
    assertThat(keys(drain(table, ""))).containsExactly(2, 3);
    write(table, 4, 5, 6);

    assertThatThrownBy(() -> batch(table, ""))
        .hasMessageContainingAll("needs snapshot 4, which has expired", "consumer-id");
  }

  @Test
  void aNewStreamGoesOnWhereItsConsumerStands() {
    Table table = create(KEEP_TWO + "compaction.min.file-num=100");
    write(table, 1, 2);
    open(table, "consumer-id=c").start();
    write(table, 3, 4, 5);
    assertThat(keys(drain(table, "consumer-id=c;scan.mode=latest"))).containsExactly(1, 2, 3, 4, 5);
    write(table, 6);
    position = null;

    assertThat(keys(drain(table, "consumer-id=c"))).containsExactly(6);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3})
  void paimonsRollbackPastItStopsItHoweverManyCommitsFollow(int commits) {
    Table table = create(KEEP_TWO + "compaction.min.file-num=100");
    write(table, 1, 2);
    drain(table, "");
    new PaimonTable(directory).inPaimon().rollbackTo(1);
    write(table, IntStream.range(0, commits).toArray());

    assertThatThrownBy(() -> batch(table, ""))
        .hasMessageContainingAll("rolled back", "new checkpoint");
  }

  @Test
  void aTableThatIsMadeAgainStopsIt() throws InterruptedException {
    Table table = create("");
    write(table, 1);
    drain(table, "");
    table.store().storage().deleteTree(table.location());
    Thread.sleep(2);
    Table again = create("");
    write(again, 1, 2);

    assertThatThrownBy(() -> batch(again, "")).hasMessageContaining("dropped or replaced");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "read.stream.skipOverwrites=true | [4]",
        "streaming-read-append-overwrite=true | [3, 4]",
        "read.stream.skipDeletes=true | [3, 4]"
      })
  void anOverwriteStopsItAfterWhatCameBefore(String wayOut, String expected) {
    feed = Feed.NEW_ROWS;
    Table table = create("");
    write(table, 1);
    drain(table, "");
    write(table, 2);
    TableWrite overwrite = table.newOverwrite(Options.EMPTY);
    Overwrite.ofAll()
        .commit(
            overwrite,
            Tables.runTask(overwrite, 0, List.of(Rows.of(0, 3, 0)), 1),
            TaskRunner.SEQUENTIAL);
    write(table, 4);

    assertThat(keys(batch(table, ""))).containsExactly(2);
    assertThatThrownBy(() -> batch(table, ""))
        .hasMessageContainingAll("snapshot 3 (OVERWRITE)", wayOut.split("=")[0]);
    assertThat(keys(drain(table, wayOut))).hasToString(expected);
  }

  @Test
  void aRescaleIsNoOverwriteAndKeepsEachKeyInOneSplit() {
    feed = Feed.NEW_ROWS;
    Table table = create(KEYED + "source.split.target-size=1 kb");
    position = open(table, "").start();
    write(table, 1, 2, 3);
    new Rescaler(table.store(), TaskRunner.SEQUENTIAL)
        .rescale(Set.of(table.newestVersion().files().get(0).bucket().partition()), 3);
    write(table, 1, 2, 3);

    TableStream stream = open(table, "");
    assertThat(
            stream.plan(position, stream.advance(position, true), Predicate.always(), 8).splits())
        .hasSize(1);
    assertThat(keys(drain(table, ""))).containsExactly(1, 2, 3, 1, 2, 3);
  }

  @Test
  void anAddedColumnDoesNotStopItButADroppedOneDoes() {
    Table table = create("");
    position = open(table, "").start();
    Table wider =
        table.alter(
            List.of(
                new SchemaChange.AddColumn(
                    List.of("w"), AtomicType.INT, null, SchemaChange.Position.LAST)));
    Tables.write(wider, List.of(Rows.of(0, 1, 0, 0)));
    Table narrower = wider.alter(List.of(new SchemaChange.DropColumn(List.of("v"), false)));
    write(narrower, 2);

    assertThat(keys(batch(table, ""))).containsExactly(1);
    assertThatThrownBy(() -> batch(table, ""))
        .hasMessageContainingAll("column 'v'", "same checkpoint");
    assertThat(keys(batch(narrower, ""))).containsExactly(2);
  }

  @Test
  void aSmallBatchIsHeldBackUntilItGrowsOrTheDelayEnds() {
    Table table = create("");
    TableStream patient =
        open(table, "read.stream.minRowsPerTrigger=2;read.stream.maxTriggerDelayMs=1 h");
    Position start = patient.start();
    write(table, 1);
    assertThat(patient.advance(start, true)).isEqualTo(start);
    assertThat(
            open(table, "read.stream.minRowsPerTrigger=2;read.stream.maxTriggerDelayMs=0")
                .advance(start, true)
                .snapshot())
        .isEqualTo(1);
    write(table, 2);

    assertThat(patient.advance(start, true).snapshot()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void anIdlePollTakesTwoFileCallsAndNoListing(int commits) {
    write(create(""), IntStream.range(0, commits).toArray());
    List<String> calls = new ArrayList<>();
    TableStream stream =
        open(
            Table.open(
                    new ObservedStorage((call, file) -> calls.add(call)),
                    Location.of(directory),
                    "t")
                .orElseThrow(),
            "scan.mode=latest");
    Position start = stream.start();
    calls.clear();

    assertThat(stream.advance(start, true)).isEqualTo(start);
    assertThat(calls).hasSizeBetween(1, 2).doesNotContain("list");
  }

  /** Where compaction writes the changelog, each retraction must name the row as it stood. */
  private static void apply(
      List<Object> change, Map<List<Object>, List<Object>> copy, boolean hasOldRows) {
    List<Object> row = change.subList(1, 4);
    boolean retracts = ((Value) change.get(0)).asBytes()[0] == '-';
    List<Object> old = retracts ? copy.remove(row.subList(0, 2)) : copy.put(row.subList(0, 2), row);
    if (hasOldRows) {
      assertThat(old).isEqualTo(retracts ? row : null);
    }
  }

  private List<List<Object>> drain(Table table, String options) {
    List<List<Object>> changes = new ArrayList<>();
    Position before;
    do {
      before = position;
      changes.addAll(batch(table, options));
    } while (!position.equals(before));
    return changes;
  }

  /** The next batch, each row led by its kind. */
  private List<List<Object>> batch(Table table, String options) {
    Position from =
        position == null ? open(table, options).start() : Position.parse(position.toJson());
    Position to = open(table, options).advance(from, true);
    TableStream replay = open(table, options);
    ScanPlan plan = replay.plan(from, to, Predicate.always(), 3);
    ReadSpec spec =
        replay.readSpec(
            plan,
            TableView.AUDIT_LOG.columns(table.schema()),
            Predicate.always(),
            feed != Feed.NEW_ROWS);
    List<List<Object>> rows =
        plan.splits().stream()
            .flatMap(split -> Rows.drain(SplitOpener.open(spec, split, new ReadMetrics())).stream())
            .toList();
    replay.acknowledge(to);
    position = to;
    return rows;
  }

  private static List<Integer> keys(List<List<Object>> changes) {
    return changes.stream().map(change -> (int) ((Value) change.get(2)).asLong()).toList();
  }

  /** One commit for each key. */
  private static void write(Table table, int... keys) {
    IntStream.of(keys).forEach(key -> Tables.write(table, List.of(Rows.of(0, key, 0))));
  }

  private TableStream open(Table table, String options) {
    return new TableStream(
        table.store(),
        table.schema(),
        feed,
        new Options(Tables.options(options)),
        TaskRunner.SEQUENTIAL,
        null);
  }

  private Table create(String options) {
    return Tables.create(directory, FIELDS, List.of("p"), Tables.options(options));
  }
}
