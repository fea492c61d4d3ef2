package io.millrace.core.tier;

import io.millrace.core.commit.TransactionLog;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.store.ConsumerStore;
import io.millrace.core.store.FileCommitLog;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Copies parts of one branch from one tier to the other, each after the files that it names.
 *
 * @param files copies manifests and data files
 */
record BranchCopy(TableStore from, TableStore to, Consumer<List<Copy>> files) {
  /** The branch at {@code source} as it is in the table at {@code targetRoot}. */
  static BranchCopy of(TableStore source, Location targetRoot, Consumer<List<Copy>> files) {
    return new BranchCopy(source, source.at(targetRoot), files);
  }

  /** The files of a snapshot, but not the snapshot. {@code previous} is whole in the target. */
  void filesOf(Snapshot commit, @Nullable Snapshot previous) {
    files.accept(lister().commit(commit, commit.follows(previous) ? previous : null));
  }

  void stateOf(Snapshot version) {
    files.accept(lister().state(version));
  }

  /** What streams read of a commit whose snapshot has expired. */
  void changesOf(Snapshot commit) {
    files.accept(lister().changes(commit));
  }

  void tag(Tag tag) {
    if (!to.snapshots().has(tag.snapshot())) {
      stateOf(tag.snapshot());
    }
    byte[] content = from.storage().read(from.tags().file(tag.name()));
    if (from.tags().find(tag.name()).equals(Optional.of(tag))) {
      store(to.tags().file(tag.name()), content);
    } else {
      throw StorageException.missing(from.tags().file(tag.name()));
    }
  }

  /** The changes that have outlived their snapshots, up to an id. */
  void changelogs(long lastId) {
    Set<Long> present = Set.copyOf(to.changelogs().ids());
    for (long id : from.changelogs().ids()) {
      if (id <= lastId && !present.contains(id)) {
        from.changelogs().find(id).filter(this::copiesChanges).ifPresent(to.changelogs()::keep);
      }
    }
  }

  /** The schemas up to an id that the target lacks. */
  void schemas(long lastId) {
    Set<Long> present = Set.copyOf(to.schemas().ids());
    for (long id : from.schemas().ids()) {
      if (id <= lastId && !present.contains(id)) {
        new FileCommitLog(to).copySchema(from, id);
      }
    }
  }

  /** What streams and sinks keep with the branch. Receipts of commits after an id are left out. */
  void notes(long lastId) {
    from.hooks().sideState().stream()
        .filter(kind -> kind.keeping() == SideState.Keeping.BACKED_UP)
        .forEach(kind -> kind.in(from).copyTo(to));
    new TransactionLog(from).copyTo(to, lastId);
  }

  /** No consumer is placed beyond {@code limit}. */
  void consumers(long limit) {
    ConsumerStore source = from.consumers();
    ConsumerStore target = to.consumers();
    for (String id : source.nextSnapshots().keySet()) {
      source
          .find(id)
          .map(own -> own.at(Math.min(own.nextSnapshot(), limit)))
          .filter(own -> !target.find(id).equals(Optional.of(own)))
          .ifPresent(own -> target.save(id, own));
    }
  }

  /** The failure by which a pass or a restore learns that a commit is gone, or is another now. */
  static StorageException missing(TableStore branch, long snapshotId) {
    return StorageException.missing(branch.branchRoot().child("snapshot/snapshot-" + snapshotId));
  }

  /** False for changes that have lost files, as those do whose expiry has begun. */
  private boolean copiesChanges(Snapshot commit) {
    return to.snapshots().has(commit)
        || MissingFiles.attempt(StorageException::isMissing, () -> changesOf(commit));
  }

  private void store(Location file, byte[] content) {
    if (!to.storage().putIfAbsent(file, content)) {
      to.storage().overwrite(file, content);
    }
  }

  private VersionFiles lister() {
    return new VersionFiles(from, to.location());
  }
}
