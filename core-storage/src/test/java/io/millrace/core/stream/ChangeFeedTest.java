package io.millrace.core.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.options.ForeignOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.Scope;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.testing.Feeds;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonRows;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.Feed;
import io.millrace.core.version.TableVersion;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.paimon.data.GenericRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The feed, the audit log and the plain stream of a table of (p, k, v), through random histories.
 */
class ChangeFeedTest {
  private static final List<Field> FIELDS = PaimonTable.FIELDS;
  private static final String KEYED = "primary-key=p,k;bucket=2;";
  private static final String DYNAMIC = "primary-key=p,k;dynamic-bucket.target-row-num=5;";
  private static final String SUM = "merge-engine=aggregation;fields.v.aggregate-function=sum;";
  private static final String VECTORS = "deletion-vectors.enabled=true;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        VECTORS,
        "bucket=2;bucket-key=k",
        "table.log.format=arrow",
        KEYED,
        DYNAMIC,
        DYNAMIC + VECTORS,
        DYNAMIC + SUM,
        KEYED + SUM + VECTORS,
        KEYED + "merge-engine=first-row",
        KEYED + "merge-engine=partial-update",
        DYNAMIC + "sequence.field=v",
        KEYED + "sequence.field=v;changelog-producer=input",
        KEYED + "changelog-producer=input",
        KEYED + SUM + "changelog-producer=lookup",
        DYNAMIC + "changelog-producer=lookup",
        KEYED + SUM + "changelog-producer=full-compaction"
      })
  void everyCommitGivesItsDifferenceAndStreamsAddUpToTheTable(String options) {
    Table table = Tables.create(directory, FIELDS, List.of("p"), Tables.options(options));
    RandomData data = new RandomData(options.hashCode() + Long.getLong("millrace.firstSeed", 0));
    List<Follower> followers =
        new ArrayList<>(
            List.of(new Follower(table, Feed.CHANGES, "read.stream.maxFilesPerTrigger=1")));
    if (!options.contains("arrow")) {
      followers.add(new Follower(table, Feed.AUDIT_LOG, "read.stream.maxFilesPerTrigger=3"));
    }
    for (int step = 0; step < 12; step++) {
      long known = table.newestSnapshotId();
      change(table, data);
      for (long id = known + 1; id <= table.newestSnapshotId(); id++) {
        Feeds.assertExact(table, id, Feeds.expected(table, id), data);
      }
      if (step >= 2) {
        followers.stream().filter(each -> data.oneIn(2)).forEach(Follower::batch);
      }
    }
    table.compact(TaskRunner.SEQUENTIAL);

    followers.forEach(
        follower ->
            Tables.assertSameRows(follower.feed.name(), follower.drain(), Tables.read(table)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "changelog-producer=lookup", "changelog-producer=input"})
  void aKeyThatMovesToAnotherPartitionIsUpdated(String options) throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "primary-key=k;bucket=-1;" + options);
    Table table = paimon.inMillrace();
    RandomData data = new RandomData(1);
    List<Follower> followers =
        List.of(
            new Follower(table, Feed.CHANGES, ""),
            new Follower(table, Feed.AUDIT_LOG, "read.stream.maxFilesPerTrigger=1"));
    Follower plain = new Follower(table, Feed.NEW_ROWS, "");
    Map<Object, List<Object>> model = new HashMap<>();
    for (int step = 0; step < 5; step++) {
      long known = table.newestSnapshotId();
      List<List<Object>> rows = rows(data);
      // As Flink does, which knows where each key is.
      paimon.write(
          "",
          write -> {
            for (List<Object> row : rows) {
              List<Object> old = model.put(row.get(1), row);
              if (old != null && !old.get(0).equals(row.get(0))) {
                GenericRow delete =
                    PaimonRows.toRow(FIELDS, List.of(old.get(0), row.get(1), row.get(2)));
                delete.setRowKind(org.apache.paimon.types.RowKind.DELETE);
                write.write(delete, 0);
              }
              write.write(PaimonRows.toRow(FIELDS, row), 0);
            }
          });
      for (long id = known + 1; id <= table.newestSnapshotId(); id++) {
        Feeds.assertExact(table, id, Feeds.expected(table, id), data);
      }
      followers.forEach(Follower::batch);
      plain.batch();
    }

    followers.forEach(
        follower ->
            Tables.assertSameRows(
                follower.feed.name(), follower.drain(), List.copyOf(model.values())));
    Map<Object, List<Object>> newest = new HashMap<>();
    plain.drain().forEach(row -> newest.put(row.get(1), row));
    assertThat(newest).isEqualTo(model);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        VECTORS,
        KEYED,
        DYNAMIC + SUM,
        KEYED + "changelog-producer=input",
        KEYED + "changelog-producer=lookup",
        KEYED + SUM + "changelog-producer=lookup"
      })
  void aPlainStreamGivesWhatCameBeforeADeleteAndThenStops(String options) {
    Table table = Tables.create(directory, FIELDS, List.of("p"), Tables.options(options));
    Follower plain = new Follower(table, Feed.NEW_ROWS, "");
    plain.batch();
    Tables.write(table, List.of(Rows.of(0, 1, 1), Rows.of(0, 2, 2)));
    if (table.schema().hasPrimaryKey()) {
      new RowStatement(
              table, row -> row.equals(Rows.of(0, 1, 1)) ? Rows.of(0, 1, 5) : row, List.of())
          .commit();
    }
    new RowStatement(
            table, row -> row.equals(Rows.of(0, 2, 2)) ? null : row, List.of(Rows.of(0, 3, 3)))
        .commit();

    assertThatThrownBy(plain::drain)
        .hasMessageContainingAll(
            "deletes rows", "test$changes", "'read.stream.skipDeletes' = 'true'");
    assertThat(plain.rows).hasSize(table.schema().hasPrimaryKey() ? 3 : 2);
    plain.rows.clear();
    plain.options = "ignoreDeletes=true";
    assertThat(plain.drain()).containsExactly(Rows.of(0, 3, 3));
  }

  @Test
  void aKeyThatPaimonLeftInTwoPartitionsIsDeletedFromBoth() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "primary-key=k;bucket=-1");
    paimon.write(
        "",
        write -> {
          write.write(PaimonRows.toRow(FIELDS, Rows.of(1, 7, 1)), 0);
          write.write(PaimonRows.toRow(FIELDS, Rows.of(2, 7, 2)), 0);
        });
    try (var commit = paimon.inPaimon().newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }

    assertThat(Feeds.expected(paimon.inMillrace(), 2)).hasSize(2);
    Feeds.assertExact(
        paimon.inMillrace(), 2, Feeds.expected(paimon.inMillrace(), 2), new RandomData(1));
  }

  @Test
  void theFeedDoesNotGoOnFromAConsumerOfTheChangelog() {
    Table table =
        Tables.create(
            directory,
            FIELDS,
            List.of(),
            Tables.options(KEYED + "changelog-producer=lookup;write-only=true"));
    Follower log = new Follower(table, Feed.AUDIT_LOG, "consumer-id=c");
    log.batch();
    Tables.write(table, List.of(Rows.of(0, 1, 1)));
    assertThat(log.drain()).isEmpty();
    log.open().acknowledge(log.position);

    assertThatThrownBy(new Follower(table, Feed.CHANGES, "consumer-id=c")::batch)
        .hasMessageContainingAll("has followed the log", "consumer.ignore-progress");
  }

  @Test
  void aStreamThatComparesSnapshotsHoldsThemThoughOthersHoldOnlyTheChangelog() {
    Table table =
        Tables.create(
            directory,
            FIELDS,
            List.of(),
            Tables.options(
                KEYED
                    + SUM
                    + "snapshot.num-retained.min=1;snapshot.num-retained.max=1;changelog.num-retained.min=9;changelog.num-retained.max=9;consumer.changelog-only=true"));
    Follower plain = new Follower(table, Feed.NEW_ROWS, "consumer-id=c");
    plain.batch();
    IntStream.range(0, 3).forEach(unused -> Tables.write(table, List.of(Rows.of(0, 1, 1))));

    assertThat(plain.drain()).containsExactly(Rows.of(0, 1, 1), Rows.of(0, 1, 2), Rows.of(0, 1, 3));
  }

  @Test
  void aRetractionThatDeletesNoRowDoesNotStopAPlainStream() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, KEYED + "sequence.field=v");
    Follower plain = new Follower(paimon.inMillrace(), Feed.NEW_ROWS, "");
    plain.batch();
    paimon.insert(List.of(Rows.of(0, 1, 5)));
    paimon.write(List.of(), List.of(Rows.of(0, 1, 4), Rows.of(0, 2, 4)), "");
    paimon.insert(List.of(Rows.of(0, 1, 3)));

    assertThat(plain.drain()).containsExactly(Rows.of(0, 1, 5));
  }

  @Test
  void aSmallCommitIsReadFromFewOfTheTablesBytesAndFewColumnsFromFewer() {
    Table table =
        Tables.create(
            directory,
            FIELDS,
            List.of(),
            Tables.options(
                "primary-key=k;bucket=1;parquet.page.row.count.limit=1000;parquet.enable.dictionary=false"));
    Random random = new Random(1);
    Tables.write(
        table, IntStream.range(0, 200_000).mapToObj(k -> Rows.of(random.nextInt(), k, 0)).toList());
    Tables.write(table, List.of(Rows.of(0, 7, 1), Rows.of(0, 150_000, 1)));
    TableVersion feed = Feeds.of(table, 2, 2, Map.of());

    long whole = bytesRead(feed, FIELDS);
    assertThat(whole).isLessThan(table.newestVersion().files().get(0).file().length() / 5);
    assertThat(bytesRead(feed, FIELDS.subList(1, 3))).isLessThan(whole - 8000);
  }

  @Test
  void aChangelogThatHoldsJustOneCommitIsReadInPlaceOfTheTable() {
    Table table =
        Tables.create(
            directory, FIELDS, List.of(), Tables.options(KEYED + "changelog-producer=lookup"));
    Tables.write(table, List.of(Rows.of(0, 1, 1)));
    Tables.write(table, List.of(Rows.of(0, 1, 2)));

    assertThat(Feeds.of(table, 3, 3, Map.of()).plan(Predicate.always(), 1).splits())
        .flatMap(Split::sections)
        .flatMap(Section::files)
        .singleElement()
        .satisfies(file -> assertThat(file.meta().name()).startsWith("changelog-"));
  }

  @Test
  void aLargeBatchOfOneBucketIsDividedByKey() {
    Table table = Tables.create(directory, FIELDS, List.of(), Tables.options("primary-key=k"));
    Follower follower = new Follower(table, Feed.CHANGES, "");
    follower.batch();
    IntStream.range(0, 2)
        .forEach(
            v ->
                Tables.write(
                    table, IntStream.range(0, 99).mapToObj(k -> Rows.of(0, k, v)).toList()));

    TableStream stream = follower.open();
    assertThat(
            stream
                .plan(
                    follower.position,
                    stream.advance(follower.position, true),
                    Predicate.always(),
                    3)
                .splits())
        .hasSize(3);
    Tables.assertSameRows("the sum", follower.drain(), Tables.read(table));
  }

  private static long bytesRead(TableVersion version, List<Field> columns) {
    ScanPlan plan = version.plan(Predicate.always(), 1);
    ReadMetrics metrics = new ReadMetrics();
    assertThat(
            Rows.drain(
                SplitOpener.open(
                    version.readSpec(plan, columns, Predicate.always()),
                    plan.splits().get(0),
                    metrics)))
        .hasSize(4);
    return metrics.bytesRead();
  }

  private static void change(Table table, RandomData data) {
    int choice = table.newestSnapshotId() < 2 ? 9 : data.random().nextInt(10);
    switch (choice) {
      case 0 ->
          new Rollback(table.store())
              .toSnapshot(1 + data.random().nextLong(table.newestSnapshotId() - 1));
      case 1 -> {
        TableWrite write = table.newOverwrite(Options.EMPTY);
        List<List<Object>> rows =
            new ArrayList<>(Tables.read(table).stream().filter(row -> data.oneIn(2)).toList());
        rows.addAll(rows(data));
        Collections.shuffle(rows, data.random());
        Overwrite.ofAll().commit(write, Tables.runTask(write, 0, rows, 100), TaskRunner.SEQUENTIAL);
      }
      case 2 -> table.compact(TaskRunner.SEQUENTIAL);
      case 3, 4, 5 ->
          new RowStatement(
                  table,
                  row ->
                      data.oneIn(5)
                          ? null
                          : data.oneIn(3)
                              ? Rows.of(row.get(0), row.get(1), data.random().nextInt(3))
                              : row,
                  List.of())
              .commit();
      default -> {
        TableWrite write =
            table.newWrite(new Options(Map.of("write-only", Boolean.toString(choice == 6))));
        write.commit(Tables.runTask(write, 0, rows(data), 100), TaskRunner.SEQUENTIAL);
      }
    }
  }

  private static List<List<Object>> rows(RandomData data) {
    Random random = data.random();
    return Stream.generate(() -> Rows.of(random.nextInt(3), random.nextInt(12), random.nextInt(3)))
        .limit(16)
        .toList();
  }

  /** Restarts a stream for every batch. It adds each row up, and takes away each retraction. */
  private static final class Follower {
    private final Table table;
    private final Feed feed;
    private final List<List<Object>> rows = new ArrayList<>();
    private String options;
    private Position position;

    Follower(Table table, Feed feed, String options) {
      this.table = table;
      this.feed = feed;
      this.options = options;
    }

    List<List<Object>> drain() {
      Position before;
      do {
        before = position;
        batch();
      } while (!position.equals(before));
      return rows;
    }

    void batch() {
      Position from = position == null ? open().start() : Position.parse(position.toJson());
      Position to = open().advance(from, true);
      TableStream replay = open();
      ScanPlan plan = replay.plan(from, to, Predicate.always(), 3);
      ReadSpec spec =
          replay.readSpec(
              plan,
              TableView.AUDIT_LOG.columns(table.schema()),
              Predicate.always(),
              feed != Feed.NEW_ROWS);
      // Spark runs them in any order.
      for (int i = plan.splits().size() - 1; i >= 0; i--) {
        Rows.drain(
                SplitOpener.open(
                    spec,
                    plan.splits()
                        .get(
                            to.isFull() || table.schema().hasPrimaryKey()
                                ? i
                                : plan.splits().size() - 1 - i),
                    new ReadMetrics()))
            .forEach(this::apply);
      }
      position = to;
    }

    private void apply(List<Object> change) {
      if (((Value) change.get(0)).asBytes()[0] == '-') {
        assertThat(rows.remove(change.subList(1, 4)))
            .as("%s had the row of %s", feed, change)
            .isTrue();
      } else {
        rows.add(change.subList(1, 4));
      }
    }

    private TableStream open() {
      Options given =
          ForeignOptions.respelled(
              new Options(Tables.options("source.split.open-file-cost=1 b;" + options)),
              Scope.READ);
      return new TableStream(
          table.store(), table.schema(), feed, given, TaskRunner.SEQUENTIAL, null);
    }
  }
}
