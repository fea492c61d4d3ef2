package io.millrace.core.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.MillraceException;
import io.millrace.core.log.LogBounds;
import io.millrace.core.log.LogHook;
import io.millrace.core.log.LogOverwrite;
import io.millrace.core.maintenance.LostCommits;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.store.TableStore;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.predicate.Predicate;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever befalls a log, a stream gives each row once and in order, or stops for a true cause. */
class LogStreamModelTest {
  private static final String SKIP = "read.stream.skipOverwrites=true;";
  private static final String EMIT = "streaming-read-append-overwrite=true;";

  @TempDir(factory = InMemory.class)
  Path directory;

  // The commit with id n is at n - 1.
  private final List<Commit> commits = new ArrayList<>();
  private final Set<Integer> delivered = new HashSet<>();
  private FollowedLog log;
  private Random random;
  private int nextKey;
  private String mode;
  private int maxRows;
  private int maxFiles;
  private TableStream stream;
  private Position start;
  private Position position;
  private boolean isCutOff;
  private Batch last;

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void aStreamGivesEachRowOnceOrStopsWhenItMust(int seed) {
    random = new Random(seed * 7919L);
    log =
        FollowedLog.create(
            directory,
            seed % 2 == 0
                ? "bucket=2;bucket-key=g"
                : "deletion-vectors.enabled=" + (seed % 4 == 1));
    beginAnew();
    for (int step = 0; step < 90; step++) {
      change();
      replay();
      if (random.nextInt(5) == 0) {
        int batches = random.nextBoolean() ? 1 + random.nextInt(2) : Integer.MAX_VALUE;
        while (batches > 0 && readBatch()) {
          batches--;
        }
      }
    }
  }

  private void change() {
    int choice = commits.isEmpty() ? 0 : random.nextInt(24);
    int from = nextKey;
    if (choice < 9) {
      nextKey += 1 + random.nextInt(9);
      log.append(from, nextKey);
    } else if (choice < 12) {
      log.pack();
    } else if (choice < 18) {
      log.expireAllBut(1 + random.nextInt(2));
    } else if (choice < 20) {
      nextKey += random.nextInt(3);
      new RowStatement(
              log.table(),
              row -> random.nextInt(5) == 0 ? null : row,
              FollowedLog.rows(from, nextKey))
          .commit();
    } else if (choice < 21) {
      log.filesByAge().stream().findFirst().ifPresent(log::removeAsOldAs);
    } else if (choice < 23) {
      new Tags(log.table().store()).create("t" + random.nextLong(), null, null);
    } else {
      cutOff();
    }
    for (long id = commits.size() + 1L;
        log.table().store().snapshots().find(id).isPresent();
        id++) {
      Set<Integer> live =
          Tables.read(log.table()).stream().map(FollowedLog::keyOf).collect(Collectors.toSet());
      Set<Integer> before = commits.isEmpty() ? Set.of() : commits.get(commits.size() - 1).live;
      commits.add(
          new Commit(
              log.table().store().snapshots().find(id).orElseThrow(),
              live,
              without(live, before),
              without(before, live)));
    }
  }

  /** As a restore does. */
  private void cutOff() {
    TableStore store = log.table().store();
    List<Snapshot> kept = store.snapshots().all();
    Snapshot newest = kept.get(random.nextInt(kept.size()));
    new LostCommits(store).rewindTo(newest);
    new LogHook().afterDiscard(store, newest);
    int target = Math.toIntExact(newest.id());
    List<Commit> undone = commits.subList(target, commits.size());
    isCutOff |= position.snapshot() > target || position.offset() > endOf(commits.get(target - 1));
    assertThat(isCutOff || undone.stream().allMatch(c -> Collections.disjoint(c.added, delivered)))
        .isTrue();
    undone.clear();
    last = null;
  }

  private void beginAnew() {
    mode = List.of("", SKIP, EMIT).get(random.nextInt(3));
    maxRows = random.nextBoolean() ? 2 + random.nextInt(12) : Integer.MAX_VALUE;
    maxFiles = random.nextInt(3) == 0 ? 2 : Integer.MAX_VALUE;
    stream = open();
    start = stream.start();
    position = start;
    delivered.clear();
    isCutOff = false;
    last = null;
  }

  private TableStream open() {
    return log.stream(
        mode
            + (maxRows < Integer.MAX_VALUE ? "read.stream.maxRowsPerTrigger=" + maxRows : "")
            + (maxFiles < Integer.MAX_VALUE ? ";read.stream.maxFilesPerTrigger=" + maxFiles : ""));
  }

  /** False if the stream has caught up or stopped. */
  private boolean readBatch() {
    if (random.nextInt(3) == 0) {
      stream = open();
      position = Position.parse(position.toJson());
    }
    Position end;
    try {
      end = stream.advance(position, true);
    } catch (MillraceException e) {
      assertHadToStop(e.getMessage());
      beginAnew();
      return false;
    }
    assertThat(isCutOff).isFalse();
    ScanPlan plan = stream.plan(position, end, Predicate.always(), 3);
    List<Integer> keys = log.keys(stream, plan);
    assertThat(keys.size()).isLessThanOrEqualTo(maxRows);
    assertThat(plan.filesRead()).isLessThanOrEqualTo(maxFiles);
    for (int key : keys) {
      assertThat(delivered).noneMatch(other -> other >= key && other % 6 == key % 6);
      delivered.add(key);
    }
    assertThat(owed().containsAll(keys)).isTrue();
    if (mode.isEmpty()) {
      assertThat(commits.subList((int) start.snapshot(), (int) end.snapshot()))
          .noneMatch(Commit::overwrites);
    }
    last = new Batch(position, end, keys);
    position = end;
    if (end.equals(last.from)) {
      assertThat(end.snapshot()).isEqualTo(commits.size());
      // Only an overwrite that it was told to accept can take rows from it.
      assertThat(without(owed(), delivered))
          .allMatch(key -> after(start).anyMatch(c -> c.overwrites() && c.removed.contains(key)));
    }
    return !end.equals(last.from);
  }

  private void assertHadToStop(String message) {
    if (isCutOff) {
      assertThat(message).contains("rolled back");
    } else if (message.contains("table.log.ttl")) {
      assertThat(log.table().store().snapshots().find(position.nextSnapshot())).isEmpty();
      assertThat(after(start))
          .anyMatch(c -> c.snapshot.removesOldRows() && !delivered.containsAll(c.removed));
    } else if (message.contains("written anew")) {
      assertThat(mode).isEqualTo(SKIP);
      assertThat(after(position)).anyMatch(c -> c.overwrites() && !c.added.isEmpty());
      assertThat(mayHaveLostRows()).isTrue();
    } else {
      assertThat(message).contains("overwrites or deletes rows");
      assertThat(mode).isEmpty();
      assertThat(after(position)).anyMatch(Commit::overwrites);
      assertThat(
              mayHaveLostRows()
                  || after(position)
                      .takeWhile(c -> !c.overwrites())
                      .allMatch(c -> delivered.containsAll(c.added)))
          .isTrue();
    }
  }

  private boolean mayHaveLostRows() {
    Set<Integer> unread = without(owed(), delivered);
    return log.table().store().snapshots().find(position.nextSnapshot()).isEmpty()
        && (!position.isComplete()
            || after(position)
                .anyMatch(c -> c.overwrites() && !Collections.disjoint(c.removed, unread)));
  }

  private void replay() {
    if (last != null && after(last.from).noneMatch(commit -> !commit.removed.isEmpty())) {
      TableStream restarted = open();
      assertThat(log.keys(restarted, restarted.plan(last.from, last.to, Predicate.always(), 2)))
          .isEqualTo(last.keys);
    }
  }

  private Set<Integer> owed() {
    Set<Integer> owed =
        new HashSet<>(
            start.snapshot() == 0 ? Set.of() : commits.get((int) start.snapshot() - 1).live);
    after(start)
        .filter(commit -> !commit.overwrites() || mode.equals(EMIT))
        .forEach(commit -> owed.addAll(commit.added));
    return owed;
  }

  private Stream<Commit> after(Position place) {
    return commits.stream().skip(place.snapshot());
  }

  private static long endOf(Commit commit) {
    return LogBounds.of(commit.snapshot).end();
  }

  private static Set<Integer> without(Set<Integer> all, Set<Integer> some) {
    return all.stream().filter(key -> !some.contains(key)).collect(Collectors.toSet());
  }

  private record Commit(
      Snapshot snapshot, Set<Integer> live, Set<Integer> added, Set<Integer> removed) {
    boolean overwrites() {
      return LogOverwrite.isOne(snapshot);
    }
  }

  private record Batch(Position from, Position to, List<Integer> keys) {}
}
