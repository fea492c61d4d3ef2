package io.millrace.core.tier;

import io.millrace.core.MillraceException;
import io.millrace.core.maintenance.LostCommits;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a remote branch back after Paimon's rollback or fast-forward, or after lost commits were
 * given up. That the hot tier lacks a commit proves nothing, since it may be losing its files. Nor
 * does another commit in its place, which may have been made after such a loss.
 */
record Rewind(TableStore branch, BranchCopy copy, Runnable fence) {
  void runIfUndone(Supplier<Optional<Snapshot>> newest) {
    SnapshotStore hot = copy.from().snapshots();
    SnapshotStore remote = copy.to().snapshots();
    // Read first, so that no other pass can have put a newer commit there.
    Snapshot top = remote.lastListed().orElse(null);
    if (top == null || hot.has(top)) {
      return;
    }
    Optional<Snapshot> head = newest.get();
    // In this order: whoever undoes a commit leaves the note first.
    boolean hasParted = hasParted(top, head);
    boolean isRolledBack = hasParted && isRolledBackByAnotherEngine();

    if (isRolledBack || UndoneCommits.include(branch, top)) {
      fence.run();
      // The mark goes now, and a rewind that is cut short may leave any of them as the newest.
      UndoneCommits.announce(branch, copy.to().location(), Long.MAX_VALUE);
      UploadMark.NOTE.in(branch).delete();
      rewind(top, head);
    } else if (!remote.lastListed().equals(Optional.of(top))) {
      runIfUndone(newest); // Another pass has moved it meanwhile.
    } else if (hasParted || head.map(Snapshot::id).orElse(0L) < top.id()) {
      throw lacking(top);
    }
  }

  /** Whether each tier has commits that the other lacks, and nothing says which are to go. */
  boolean isDisputed() {
    return copy.to()
        .snapshots()
        .lastListed()
        .filter(top -> hasParted(top, copy.from().snapshots().lastListed()))
        .filter(top -> !isRolledBackByAnotherEngine())
        .filter(top -> !UndoneCommits.include(branch, top))
        .isPresent();
  }

  /** For a branch that was made anew, without a snapshot. The main one never is. */
  private void removeEmptied(Snapshot top) {
    if (branch.isMain()) {
      throw lacking(top);
    }
    RemoteDeletions.removeBranch(branch.storage(), copy.to().branchRoot());
  }

  private MillraceException lacking(Snapshot top) {
    return new MillraceException(
        ("Cannot tier table %s: the remote tier has a snapshot %d that the table lacks, and keeps it. If files were"
                + " lost, call sys.restore. To give that commit up, call sys.rollback with the table's newest"
                + " snapshot. After another engine's rollback, the table's next commit does that too.")
            .formatted(branch.name(), top.id()));
  }

  /**
   * Such a rollback leaves the mark of an upload that it has undone. After a loss Millrace commits
   * nothing, and a directory that was put back from a backup has the mark of that time. A branch
   * that is made anew has none.
   */
  private boolean isRolledBackByAnotherEngine() {
    return UploadMark.NOTE
            .in(branch)
            .find()
            .map(mark -> !mark.standsIn(copy.from().snapshots()))
            .orElseGet(() -> !branch.isMain())
        && IntegrityCheck.isWhole(copy.from(), copy.to().location());
  }

  /** Whether the hot tier has another history than the one that leads to {@code top}. */
  private boolean hasParted(Snapshot top, Optional<Snapshot> head) {
    SnapshotStore hot = copy.from().snapshots();
    return hot.find(top.id())
            .or(() -> head)
            .flatMap(
                own -> copy.to().snapshots().find(own.id()).filter(other -> !other.isSame(own)))
            .isPresent()
        // No loss brings back an id that both tiers have expired.
        || head.flatMap(
                own -> copy.to().snapshots().earliest().filter(first -> first.id() > own.id()))
            .isPresent()
        || hot.find(top.id() + 1).filter(next -> !next.follows(top)).isPresent();
  }

  private void rewind(Snapshot top, Optional<Snapshot> head) {
    TableStore remote = copy.to();
    Snapshot shared = lastShared(top);
    Snapshot target = shared != null ? shared : copy.from().snapshots().earliest().orElse(null);
    if (target == null) {
      removeEmptied(top);
      return;
    } else if (shared == null) {
      copy.filesOf(target, null);
      copy.schemas(target.schemaId());
    }
    if (!remote.snapshots().lastListed().equals(Optional.of(top))) {
      return; // Another pass is at it.
    }
    if (shared == null) {
      forgetBefore(target, top);
    }
    new LostCommits(remote).rewindTo(target);
    if (shared == null && top.id() < target.id()) {
      remote.snapshots().delete(top.id());
    }
    long lastSchema = Math.max(branch.currentSchema().id(), head.orElse(target).schemaId());
    remote.schemas().ids().stream()
        .filter(id -> id > lastSchema)
        .sorted(Comparator.reverseOrder())
        .forEach(id -> remote.storage().delete(remote.schemas().file(id)));
  }

  /** Expiry trusts that older versions lead to the newer ones, and these may not. */
  private void forgetBefore(Snapshot target, Snapshot top) {
    TableStore remote = copy.to();
    if (!target.follows(remote.snapshots().find(target.id() - 1).orElse(null))) {
      Set<Tag> own = Set.copyOf(copy.from().tags().all());
      remote.tags().all().stream()
          .filter(tag -> !own.contains(tag))
          .map(Tag::name)
          .forEach(remote.tags()::delete);
      remote.changelogs().deleteFrom(0);
      remote.snapshots().ids().stream()
          .filter(id -> id < Math.min(target.id(), top.id()))
          .forEach(remote.snapshots()::delete);
      copy.changelogs(target.id());
    }
  }

  private @Nullable Snapshot lastShared(Snapshot top) {
    SnapshotStore hot = copy.from().snapshots();
    return hot.ids().stream()
        .filter(id -> id < top.id())
        .sorted(Comparator.reverseOrder())
        .map(hot::find)
        .flatMap(Optional::stream)
        .filter(own -> copy.to().snapshots().has(own))
        .findFirst()
        .orElse(null);
  }
}
