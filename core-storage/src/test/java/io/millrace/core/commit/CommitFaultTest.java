package io.millrace.core.commit;

import static io.millrace.core.commit.CommitFixture.KEYED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.store.CommitUnknownException;
import io.millrace.core.store.FileCommitLog;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitFaultTest {
  @TempDir(factory = InMemory.class)
  Path root;

  @Test
  void racingUpsertsAllCommitAndTheLaterOneWins() throws Exception {
    CommitFixture t =
        new CommitFixture(
            root,
            "primary-key",
            "k,p",
            "bucket",
            "2",
            "commit.max-retries",
            "1000",
            "manifest.merge-min-count",
            "5");
    Callable<Snapshot> upsert =
        () ->
            t.commit(
                t.append(
                    t.file(
                        t.bucket(0, 0),
                        CommitFixture.nextSequenceNumber(new Committer(t.table.store())))));
    ExecutorService threads = Executors.newFixedThreadPool(4);
    Set<Long> ids = new HashSet<>();
    try {
      for (Future<Snapshot> done : threads.invokeAll(Collections.nCopies(40, upsert))) {
        ids.add(done.get().id());
      }
    } finally {
      threads.shutdownNow();
    }

    assertThat(ids).hasSize(40);
    assertThat(t.live().stream().map(entry -> entry.file().keys().minSequence()).toList())
        .hasSize(40)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(t.namesIn(t.table.newestVersion().paths().bucketDirectory(t.bucket(0, 0))))
        .hasSameElementsAs(t.live().stream().map(entry -> entry.file().name()).toList());
    assertThat(t.strayManifests()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"commit.max-retries, 2", "commit.timeout, 0 ms"})
  void givingUpLeavesOnlyTheCallersFiles(String limit, String value) {
    CommitFixture t = new CommitFixture(root, "primary-key", "k,p", "bucket", "2", limit, value);
    t.commit(t.append(t.file(t.bucket(0, 0), 0)));
    Committer loser =
        t.observedBy(
            (call, file) -> {
              if (call.equals("putIfAbsent")) {
                t.commit(
                    t.append(
                        t.file(
                            t.bucket(0, 0),
                            CommitFixture.nextSequenceNumber(new Committer(t.table.store())))));
              }
            });
    ManifestEntry mine = t.file(t.bucket(0, 0), 0);

    assertThatThrownBy(() -> loser.commit(t.append(mine)))
        .isInstanceOf(CommitConflictException.class)
        .hasMessageContaining("raise '" + limit + "'");
    // The second renumbering takes a lead that spares the third.
    assertThat(t.renumberings).hasValue(limit.equals("commit.timeout") ? 1 : 2);
    assertThat(t.namesIn(t.table.newestVersion().paths().bucketDirectory(mine.bucket())))
        .hasSize(t.live().size() + 1)
        .contains(mine.file().name());
    assertThat(t.strayManifests()).isEmpty();
  }

  /** Fails each call of a commit in turn: alone, or with every call after it as in an outage. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyFaultIsReportedTruthfully(boolean outage) {
    Set<String> outcomes = new HashSet<>();
    for (int failing = 0; ; failing++) {
      CommitFixture t = new CommitFixture(root.resolve("t" + failing), KEYED);
      t.commit(t.append(t.file(t.bucket(0, 0), 0)));
      AtomicInteger countdown = new AtomicInteger(Integer.MAX_VALUE);
      Committer committer =
          t.observedBy(
              (call, file) -> {
                int left = countdown.getAndDecrement();
                if (left == 0 || (outage && left < 0)) {
                  throw ObservedStorage.fault(file);
                }
              });
      countdown.set(failing);
      try {
        committer.commit(t.append(t.file(t.bucket(0, 0), 0)));
        outcomes.add("committed");
        assertThat(t.live()).as("call %d", failing).hasSize(2);
      } catch (CommitUnknownException e) {
        outcomes.add("unknown, with " + t.live().size());
        assertThat(e).hasMessageContaining("snapshot 2").hasMessageContaining("injected fault");
      } catch (StorageException e) {
        outcomes.add("failed");
        assertThat(t.live()).as("call %d", failing).hasSize(1);
        assertThat(outage || t.strayManifests().isEmpty()).as("call %d", failing).isTrue();
      }
      assertThat(t.live()).as("call %d", failing).allMatch(t::exists);
      if (countdown.get() >= 0) {
        break;
      }
    }
    assertThat(outcomes)
        .isEqualTo(
            outage
                ? Set.of("failed", "unknown, with 1", "unknown, with 2", "committed")
                : Set.of("failed", "committed"));
  }

  @Test
  void aLostReplyToALostRaceIsRetried() {
    CommitFixture t = new CommitFixture(root);
    Committer committer =
        t.observedBy(
            (call, file) -> {
              if (call.equals("putIfAbsent") && file.name().equals("snapshot-1")) {
                t.commit(t.append(t.file(t.bucket(0, 0), 0)));
                throw ObservedStorage.fault(file);
              }
            });
    assertThat(committer.commit(t.append(t.file(t.bucket(0, 0), 0))).orElseThrow().id())
        .isEqualTo(2);
    assertThat(t.live()).hasSize(2);
  }

  @Test
  void aRollbackDuringTheCommitIsNotUndone() {
    CommitFixture t = new CommitFixture(root);
    ManifestEntry kept = t.file(t.bucket(0, 0), 0);
    ManifestEntry added = t.file(t.bucket(0, 0), 0);
    t.commit(t.append(kept));
    t.commit(t.append(t.file(t.bucket(0, 0), 0)));
    Committer committer =
        t.observedBy(
            (call, file) -> {
              if (call.equals("create")) {
                new FileCommitLog(t.table.store())
                    .rewindTo(t.table.store().snapshots().find(1).orElseThrow());
              }
            });
    assertThat(committer.commit(t.append(added)).orElseThrow().id()).isEqualTo(2);
    assertThat(t.live()).containsExactly(kept, added);
  }
}
