package io.millrace.core.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.io.Storage;
import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.FastForward;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.SnapshotJson;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.Operation;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.paimon.options.ExpireConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Numbered writes that each add 1 to a sum. */
class TransactionTest {
  private static final List<Field> FIELDS =
      List.of(new Field(0, "k", AtomicType.INT), new Field(1, "n", AtomicType.INT));
  private static final String SUM =
      "primary-key=k;bucket=1;merge-engine=aggregation;fields.n.aggregate-function=sum;snapshot.num-retained.min=2;snapshot.num-retained.max=2;";

  private static final String KEEP_ALL = "write-only=true";

  @TempDir(factory = InMemory.class)
  Path directory;

  @Test
  void aVersionIsTakenOnceEvenIfItsReceiptWasLostAndItsSnapshotHasExpired() {
    Table table = create("");
    add(table, "a/../b", 12);
    table.store().storage().deleteTree(table.location().child("millrace"));
    assertThat(add(table, "a/../b", 12)).isEmpty();
    for (int version = 10; version < 14; version++) {
      assertThat(add(table, "other", version)).isPresent();
    }

    assertThat(add(table, "a/../b", 12)).isEmpty();
    assertThat(add(table, "a/../b", 11)).isEmpty();
    assertThat(add(table, "a/../b", 13)).isPresent();
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 6));
  }

  @Test
  void ofTwoRacingCopiesOneCommits() {
    Table table = create("");
    AtomicBoolean races = new AtomicBoolean(true);
    Storage overtaken =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("putIfAbsent") && races.getAndSet(false)) {
                add(table, "a", 1);
              }
            });

    assertThat(add(Table.open(overtaken, table.location(), "t").orElseThrow(), "a", 1)).isEmpty();
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 1));
    assertThat(table.store().storage().list(table.location().child("bucket-0"))).hasSize(1);
  }

  @Test
  void paimonsRollbackFreesTheVersionsThatItUndoes() {
    Table table = create("");
    add(table, "a", 1);
    add(table, "a", 2);
    new PaimonTable(directory).inPaimon().rollbackTo(1);

    assertThat(add(table, "a", 1)).isEmpty();
    assertThat(add(table, "a", 2)).isPresent();
  }

  @Test
  void afterAnyRollbacksAndExpiryEachApplicationGoesOnFromTheStateOfTheTable() {
    Table table = create("");
    Random random = new Random(1);
    List<long[]> tagged = new ArrayList<>();
    long[] last = new long[3];
    long[] highest = new long[3];
    for (int step = 0; step < 150; step++) {
      int writer = random.nextInt(random.nextInt(3) + 1);
      if (last[writer] > 0) {
        assertThat(add(table, "w" + writer, last[writer])).isEmpty();
      }
      if (last[writer] < highest[writer]) {
        assertStops(
            table, "w" + writer, last[writer] + 2, "lacks version %d.".formatted(last[writer] + 1));
      }
      assertThat(add(table, "w" + writer, ++last[writer])).isPresent();
      highest[writer] = last[writer];
      if (random.nextInt(8) == 0) {
        new Tags(table.store()).create("t" + tagged.size(), null, null);
        tagged.add(last.clone());
      } else if (random.nextInt(8) == 0 && !tagged.isEmpty()) {
        int tag = random.nextInt(tagged.size());
        new Rollback(table.store()).toTag("t" + tag);
        last = tagged.get(tag).clone();
      }
    }
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, (int) LongStream.of(last).sum()));
  }

  @Test
  void whatARollbackTookIsWrittenAgainInOrder() {
    Table table = create(KEEP_ALL);
    LongStream.of(10, 20, 30).forEach(version -> add(table, "a", version));
    add(table, "new", 7);

    new Rollback(table.store()).toSnapshot(1);

    assertThat(add(table, "a", 10)).isEmpty();
    assertStops(table, "a", 40, "versions 20 to 30", "'write.resume-at-batch' to 40");
    assertStops(table, "a", 30, "lacks version 20.");
    assertStops(table, "new", 8, "lacks version 7.");
    assertThat(add(table, "a", 20)).isPresent();
    assertStops(table, "a", 40, "lacks version 30.");
    assertThat(add(table, "a", 30)).isPresent();
    assertThat(add(table, "a", 40)).isPresent();
  }

  @Test
  void aRollbackThatIsRolledBackLeavesNoGap() {
    Table table = create(KEEP_ALL);
    add(table, "a", 1);
    add(table, "a", 2);
    new Rollback(table.store()).toSnapshot(1);

    new Rollback(table.store()).toSnapshot(2);

    assertThat(add(table, "a", 2)).isEmpty();
    assertThat(add(table, "a", 3)).isPresent();
    assertThat(Tables.read(table)).containsExactly(Rows.of(0, 3));
  }

  @Test
  void aBatchWithoutRowsIsNeverMissedAndCanCloseAGap() {
    Table table = create(KEEP_ALL);
    add(table, "kept", 0);
    add(table, "replayed", 0);
    add(table, "resumed", 0);
    empty(table, "kept", 1, true);
    new Rollback(table.store()).toSnapshot(1);

    assertThatThrownBy(() -> empty(table, "resumed", 1, true))
        .hasMessageContaining("query's batch 0,");
    empty(table, "replayed", 0, true);
    empty(table, "resumed", 1, false);

    Stream.of("kept", "replayed", "resumed")
        .forEach(sink -> assertThat(add(table, sink, 2)).isPresent());
  }

  @Test
  void aTagKeepsItsVersionsWhilePaimonWritesTagsAndExpires() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "write-only=true");
    Table table = paimon.inMillrace();
    add(table, "a", 1);
    add(table, "a", 2);
    paimon.insert(List.of(Rows.of(0, 0, 0)));
    paimon.inPaimon().createTag("then");
    for (int version = 3; version < 70; version++) {
      add(table, "a", version);
      if (version % 30 == 0) {
        insertAndExpire(paimon);
      }
    }
    assertThat(table.store().storage().list(receipts(table, "a"))).hasSizeLessThan(15);

    new Rollback(table.store()).toTag("then");
    insertAndExpire(paimon);

    assertThat(add(table, "a", 2)).isEmpty();
    assertStops(table, "a", 70, "versions 3 to 69");
    assertThat(add(table, "a", 3)).isPresent();
  }

  @Test
  void paimonsRollbackLeavesAGapThatOutlivesItsIds() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "write-only=true");
    Table table = paimon.inMillrace();
    LongStream.of(1, 2, 3).forEach(version -> add(table, "a", version));

    paimon.inPaimon().rollbackTo(1);

    assertStops(table, "a", 4, "versions 2 to 3");
    for (int i = 0; i < 3; i++) {
      insertAndExpire(paimon);
    }
    assertThat(add(table, "a", 2)).isPresent();
    assertStops(table, "a", 4, "lacks version 3.");
  }

  @Test
  void aBranchInheritsVersionsAndAFastForwardBringsItsOwn() {
    Table table = create("");
    add(table, "early", 1);
    add(table, "main", 1);
    new Tags(table.store()).create("fork", null, null);
    new Branches(table.store()).create("b", "fork");
    Table branch = table.onBranch("b");
    assertThat(add(branch, "early", 1)).isEmpty();
    add(branch, "side", 1);
    LongStream.range(0, 4).forEach(version -> add(branch, "other", version));
    add(table, "main", 2);

    new FastForward(table.store(), "b").run(true);
    LongStream.range(4, 8).forEach(version -> add(table, "other", version));

    Stream.of("early", "main", "side").forEach(name -> assertThat(add(table, name, 1)).isEmpty());
    assertStops(table, "main", 3, "lacks version 2.");
  }

  @Test
  void aReplacementBeginsAfreshAlsoOnceItHasExpired() {
    Table table = create("");
    add(table, "a", 5);
    Overwrite.ofAll().commit(table.newOverwrite(Options.EMPTY));

    Overwrite.ofAll()
        .by(Operation.REPLACE_TABLE_AS_SELECT)
        .commit(table.newOverwrite(Options.EMPTY));
    LongStream.range(0, 4).forEach(version -> add(table, "other", version));

    assertThat(add(table, "a", 1)).isPresent();
  }

  @Test
  void whereOnlyTheNewestReceiptWasKeptARollbackLetsNothingBeWrittenTwice() {
    Table table = create(KEEP_ALL);
    TableStore store = table.store();
    add(table, "a", 1);
    add(table, "other", 1);
    add(table, "a", 2);
    add(table, "other", 2);
    new Tags(store).create("then", 2L, null);
    Snapshot last = store.snapshots().find(3).orElseThrow();
    store.storage().deleteTree(receipts(table, "a"));
    store
        .storage()
        .overwrite(
            receipts(table, "a").child("snapshot-3"),
            SnapshotJson.write(
                new Snapshot(
                    3,
                    last.uuid(),
                    0,
                    last.manifests(),
                    last.commit(),
                    last.counts(),
                    last.inherited(),
                    Map.of())));
    LongStream.of(1, 2, 3).forEach(store.snapshots()::delete);
    assertThat(add(table, "a", 2)).isEmpty();

    new Rollback(store).toTag("then");

    assertStops(table, "a", 1, "not known which versions below 2");
    assertThat(add(table, "a", 2)).isPresent();
  }

  @Test
  void aReplayDoesTheCompactionThatTheFirstTryMissed() {
    Table table = create("changelog-producer=lookup");
    TableWrite died =
        table.newWrite(new Options(Tables.options("write-only=true;TXNAPPID=a;txnVersion=1")));
    died.commit(Tables.runTask(died, 0, List.of(Rows.of(0, 1)), 1), TaskRunner.SEQUENTIAL);

    add(table, "a", 1);

    assertThat(table.store().commitLog().latest().orElseThrow().counts().changelog()).isEqualTo(1);
  }

  @Test
  void halfATransactionIsRefusedAsIsAStoredOne() {
    assertThatThrownBy(() -> create("txnAppId=a"))
        .hasMessageContainingAll("Cannot create", "'txnAppId'", "an option of a write");
    assertThatThrownBy(() -> create("").newWrite(new Options(Map.of("txnAppId", "a"))))
        .hasMessageContaining("Set both");
  }

  private static Optional<Snapshot> add(Table table, String application, long version) {
    TableWrite write = table.newWrite(Options.EMPTY).once(new Transaction(application, version));
    return write.commit(
        Tables.runTask(
            write, 0, List.of(write.fields().size() == 2 ? Rows.of(0, 1) : Rows.of(0, 0, 1)), 1),
        TaskRunner.SEQUENTIAL);
  }

  private static void empty(Table table, String sink, long batch, boolean needsAllEarlier) {
    table.newWrite(Options.EMPTY).once(new Transaction(sink, batch, needsAllEarlier)).passEmpty();
  }

  private static void assertStops(
      Table table, String application, long version, String... message) {
    assertThatThrownBy(() -> add(table, application, version)).hasMessageContainingAll(message);
  }

  private static Location receipts(Table table, String application) {
    return table.location().child("millrace/applications/" + TransactionLog.key(application));
  }

  private static void insertAndExpire(PaimonTable paimon) throws Exception {
    paimon.insert(List.of(Rows.of(0, 0, 0)));
    paimon
        .inPaimon()
        .newExpireSnapshots()
        .config(
            ExpireConfig.builder()
                .snapshotRetainMin(1)
                .snapshotRetainMax(1)
                .snapshotMaxDeletes(100)
                .build())
        .expire();
  }

  private Table create(String options) {
    return Tables.create(directory, FIELDS, List.of(), Tables.options(SUM + options));
  }
}
