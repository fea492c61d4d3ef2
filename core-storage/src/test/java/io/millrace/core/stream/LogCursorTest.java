package io.millrace.core.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.io.Storage;
import io.millrace.core.log.LogHook;
import io.millrace.core.maintenance.Branches;
import io.millrace.core.maintenance.FastForward;
import io.millrace.core.maintenance.Rollback;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.store.SideState;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams of log tables whose snapshots are gone, and whose histories are cut. */
class LogCursorTest {
  private static final String EMIT = "streaming-read-append-overwrite=true";
  private static final String SKIP = "read.stream.skipOverwrites=true";

  @TempDir(factory = InMemory.class)
  Path directory;

  private FollowedLog log;

  @BeforeEach
  void create() {
    log = FollowedLog.create(directory, "");
  }

  @Test
  void anExpiredDeleteStopsItUntilTheTtlHasPassedThat() {
    log.append(0, 2);
    Position before = end(log);
    log.delete(0);
    log.append(2, 3);
    log.pack();
    log.expireAllBut(1);

    assertStops(before, "snapshot 2 (MERGE)");
    assertThat(log.nextKeys(before, SKIP)).containsExactly(2);

    log.removeAsOldAs(log.filesByAge().get(0));
    log.expireAllBut(1);
    assertThat(directory.resolve("millrace/log-overwrites")).isEmptyDirectory();
    assertStops(before, "'table.log.ttl' has removed rows up to offset 2");
  }

  @Test
  void aConsumerKeepsItsRowsFromTheTtl() {
    log.append(0, 2);
    Position start = log.stream("consumer-id=c").start();
    log.removeAsOldAs(log.filesByAge().get(0));
    log.expireAllBut(1);

    assertThat(log.stream("consumer-id=c").start()).isEqualTo(start);
    assertThat(log.nextKeys(start, "consumer-id=c")).containsExactly(0, 1);
  }

  @Test
  void itBeginsAtACommitWhoseParentHasExpired() {
    log.append(0, 2);
    log.append(2, 3);
    log.expireAllBut(1);
    Position start = log.stream("scan.snapshot-id=2").start();
    assertThat(log.nextKeys(start, "")).containsExactly(2);

    log.append(6, 7);
    log.pack();
    log.expireAllBut(1);
    assertThat(log.nextKeys(start, "")).containsExactly(2, 6);
  }

  @Test
  void itEndsWithWhatWasAvailableThoughThatExpires() {
    Position start = log.stream("").start();
    log.append(0, 3);
    TableStream stream = log.stream("");
    stream.endAtNewest();
    log.append(6, 9);
    log.pack();
    log.expireAllBut(1);

    Position end = stream.advance(start, true);
    assertThat(log.keys(stream, stream.plan(start, end, Predicate.always(), 1)))
        .containsExactly(0, 1, 2);
    assertThat(stream.advance(end, true)).isEqualTo(end);
    assertThat(log.nextKeys(end, "")).containsExactly(6, 7, 8);
  }

  @Test
  void aPartOfALargeFileKeepsToTheBytesAndIsSharedAmongCores() {
    Tables.write(log.table(), IntStream.range(0, 9000).mapToObj(k -> Rows.of(0, 0, k)).toList());
    TableStream stream =
        log.stream(
            "source.split.open-file-cost=100 b;read.stream.maxBytesPerTrigger="
                + log.filesByAge().get(0).length() / 3);
    Position from = stream.advance(stream.start(), true);
    Position to = stream.advance(from, true);
    ScanPlan plan = stream.plan(from, to, Predicate.always(), 4);

    assertThat(to.offset()).isBetween(5990L, 6000L);
    assertThat(plan.splits()).hasSize(4);
    assertThat(log.keys(stream, plan))
        .isEqualTo(IntStream.range((int) from.offset(), (int) to.offset()).boxed().toList());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFastForwardIsAnOverwriteThatBringsTheRowsOfTheBranch(boolean hasParted) {
    log.append(0, 2);
    FollowedLog branch = branch();
    if (hasParted) {
      log.append(2, 3);
    }
    Position before = end(log);
    branch.append(6, 8);
    branch.append(12, 13);

    new FastForward(log.table().store(), "b").run(hasParted);
    log.append(18, 19);

    for (int kept : List.of(9, 1)) {
      log.expireAllBut(kept);
      assertStops(before, "(FAST_FORWARD)");
      assertThat(log.nextKeys(before, SKIP)).containsExactly(18);
      assertThat(log.nextKeys(before, EMIT)).containsExactlyInAnyOrder(6, 7, 12, 18);
    }
  }

  @Test
  void aRollbackThatOnlyTakesRowsAwayKeepsTheOrderOfTheOthers() {
    IntStream.of(0, 6, 12).forEach(key -> log.append(key, key + 1));
    log.pack();
    Position before = end(log);

    new Rollback(log.table().store()).toSnapshot(2);
    log.append(18, 19);

    assertStops(before, "snapshot 5 (ROLLBACK)");
    assertThat(log.nextKeys(before, EMIT)).containsExactly(18);
    assertThat(log.nextKeys(log.stream("").start(), "")).containsExactly(0, 6, 18);
  }

  @Test
  void rowsThatARollbackBringsBackAreNewsAgain() {
    log.append(0, 2);
    log.append(6, 8);
    log.pack();
    long packed = log.table().store().latest().id();
    Overwrite.ofAll().commit(log.table().newOverwrite(Options.EMPTY));
    Position before = end(log);

    new Rollback(log.table().store()).toSnapshot(packed);
    assertThat(log.nextKeys(before, EMIT)).containsExactlyInAnyOrder(0, 1, 6, 7);

    new Rollback(log.table().store()).toSnapshot(packed);
    log.expireAllBut(1);
    assertThat(log.nextKeys(log.stream("").start(), "")).containsExactlyInAnyOrder(0, 1, 6, 7);
  }

  @Test
  void aBranchThatIsMadeAgainIsAnotherHistory() {
    log.append(0, 1);
    FollowedLog branch = branch();
    branch.append(1, 2);
    Position old = end(branch);
    new Branches(log.table().store()).delete(List.of("b"));
    new Branches(log.table().store()).create("b", "fork");
    IntStream.range(2, 5).forEach(key -> branch.append(key, key + 1));
    branch.expireAllBut(1);

    assertThatThrownBy(() -> branch.nextKeys(old, "")).hasMessageContaining("does not know");
  }

  @Test
  void aRestoredCopyThatLacksACutDoesNotKnowItsHistory() {
    log.append(0, 1);
    new LogHook().afterDiscard(log.table().store(), log.table().store().latest());
    Position position = end(log);
    Table table = log.table();
    table.store().storage().deleteTree(SideState.directory(table.location()).child("log-cuts"));
    new LogHook().afterDiscard(table.store(), table.store().latest());
    log.append(1, 2);

    assertStops(position, "does not know");
  }

  @Test
  void aPollAndAPlanTakeNoMoreFileCallsInALongerLog() {
    List<String> calls = new ArrayList<>();
    Storage observed = new ObservedStorage((call, file) -> calls.add(call));
    log.append(0, 1);
    TableStream stream =
        new FollowedLog(Table.open(observed, Location.of(directory), "t").orElseThrow())
            .stream("scan.mode=latest");
    Position position = stream.start();
    List<Integer> counts = new ArrayList<>();
    for (int key = 1; key < 12; key++) {
      calls.clear();
      assertThat(stream.advance(position, true)).isEqualTo(position);
      assertThat(calls).containsExactly("read", "read");

      log.append(key, key + 1);
      Position end = stream.advance(position, true);
      assertThat(stream.plan(position, end, Predicate.always(), 1).rowCount()).isEqualTo(1);
      assertThat(calls).doesNotContain("list");
      counts.add(calls.size());
      position = end;
    }
    assertThat(counts).allMatch(count -> count <= counts.get(0) && count < 24);
  }

  private FollowedLog branch() {
    new Tags(log.table().store()).create("fork", null, null);
    new Branches(log.table().store()).create("b", "fork");
    return new FollowedLog(log.table().onBranch("b"));
  }

  private static Position end(FollowedLog of) {
    return of.stream("scan.mode=latest").start();
  }

  private void assertStops(Position position, String cause) {
    assertThatThrownBy(() -> log.nextKeys(position, ""))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining(cause);
  }
}
