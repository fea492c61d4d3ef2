package io.millrace.core.tier;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.SideState;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import java.util.Optional;

/**
 * A branch's record, in the hot tier, that the remote tier has verified copies of all up to a
 * commit. A rollback by another engine leaves it behind, so it counts only while that commit
 * stands.
 *
 * @param timeMillis when the upload ended
 */
record UploadMark(long snapshot, String fingerprint, long timeMillis) {
  static final SideState<UploadMark> NOTE =
      new SideState<>("tier/uploaded", UploadMark.class, SideState.Keeping.DISPENSABLE);

  static UploadMark of(Snapshot commit, long timeMillis) {
    return new UploadMark(commit.id(), commit.fingerprint(), timeMillis);
  }

  /** The mark, if its commit is still in the branch's history. */
  static Optional<UploadMark> findStanding(TableStore branch) {
    return NOTE.in(branch).find().filter(mark -> mark.standsIn(branch.snapshots()));
  }

  /** Whether the commit is in the branch's history: there, or followed by the next. */
  boolean standsIn(SnapshotStore snapshots) {
    return snapshots
        .find(snapshot)
        .map(own -> own.fingerprint().equals(fingerprint))
        .or(() -> snapshots.find(snapshot + 1).map(next -> next.follows(fingerprint, null)))
        .orElse(false);
  }
}
