package io.millrace.core.tier;

import io.millrace.core.maintenance.expire.Orphans;
import io.millrace.core.maintenance.expire.Pins;
import io.millrace.core.maintenance.expire.SnapshotExpiry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.schema.Retention;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Deletes from the remote tier what neither tier needs. It is begun before an upload and run after
 * it: whatever holds the files of an expired snapshot then has reached the remote tier too.
 */
final class Cleaning {
  /** The age from which a file that no version names is taken for the remains of a failed pass. */
  private static final Duration ORPHAN_AGE = Duration.ofDays(1);

  private final TableStore table;
  private final Location remoteRoot;
  private final List<Expired> expired;

  Cleaning(TableStore table, List<TableStore> branches, Location remoteRoot) {
    this.table = table;
    this.remoteRoot = remoteRoot;
    expired = branches.stream().map(branch -> Expired.of(branch, remoteRoot)).toList();
  }

  TierProgress run(TierProgress progress, TaskRunner runner, long nowMillis) {
    if (!isSettled()) {
      return progress;
    }
    Set<String> absent =
        new RemoteDeletions(table, expired.stream().map(Expired::hot).toList(), remoteRoot)
            .remove(progress.absent());
    expired.forEach(Expired::expireRemotely);
    long sweptMillis = progress.sweptMillis() == 0 ? nowMillis : progress.sweptMillis();
    long oldMillis = nowMillis - ORPHAN_AGE.toMillis();
    if (sweptMillis < oldMillis && isSettled()) {
      new Orphans(table.at(remoteRoot), false).remove(oldMillis, false, runner);
      if (absent.isEmpty()) {
        UndoneCommits.forgetOlderThan(table, oldMillis);
      }
      sweptMillis = nowMillis;
    }
    return progress.cleaned(absent, sweptMillis);
  }

  /** A new tag, a new branch or a rollback may have taken over old files since the upload. */
  private boolean isSettled() {
    return expired.stream().allMatch(Expired::isSettled)
        && expired.stream()
            .map(branch -> branch.hot.branchRoot())
            .toList()
            .containsAll(Tiering.branchesOf(table).stream().map(TableStore::branchRoot).toList());
  }

  /** The oldest snapshot and the oldest changes that a hot branch keeps. */
  private record Expired(TableStore hot, TableStore remote, long firstSnapshot, long firstChanges) {
    static Expired of(TableStore branch, Location remoteRoot) {
      long firstSnapshot = firstKept(branch.snapshots());
      boolean keepsChanges =
          Retention.keepsChanges(branch.schema().options()) || branch.changelogs().exists();
      return new Expired(
          branch,
          branch.at(remoteRoot),
          firstSnapshot,
          keepsChanges ? firstKept(branch.changelogs()) : Long.MAX_VALUE);
    }

    /** Only expiry moves the hint, so files that are merely lost do not count as expired. */
    private static long firstKept(SnapshotStore store) {
      long hinted = store.earliestHint().orElse(0L);
      return hinted == 0 ? 0 : Math.min(hinted, store.earliest().map(Snapshot::id).orElse(0L));
    }

    boolean isSettled() {
      Snapshot top = remote.latest();
      if (top == null) {
        return true;
      }
      List<Tag> old =
          hot.tags().all().stream().filter(tag -> tag.snapshot().id() < firstSnapshot).toList();
      return (old.isEmpty() || Set.copyOf(remote.tags().all()).containsAll(old))
          && UploadMark.of(top, 0).standsIn(hot.snapshots());
    }

    void expireRemotely() {
      // Paimon's rollback to a tag may have lowered the bounds since, and reused ids below them.
      long first = RecoveryPoints.of(remote).stream().reduce(firstSnapshot, Math::min);
      boolean keepsChanges = firstChanges != Long.MAX_VALUE;
      if (first > 0) {
        long changes = keepsChanges ? Math.min(firstChanges, firstKept(hot.changelogs())) : first;
        SnapshotExpiry.before(
                remote,
                first,
                Math.min(first, changes),
                keepsChanges,
                () -> firstKept(hot.snapshots()))
            .run();
        // Even if nothing has expired: a tag that needed them goes a pass later than the snapshots.
        new Pins(remote).releaseNeedless();
      }
    }
  }
}
