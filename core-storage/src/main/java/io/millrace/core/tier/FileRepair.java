package io.millrace.core.tier;

import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Compares the manifests, indexes and data files of the versions that a branch has in both tiers,
 * and mends each that is missing or damaged from the other tier.
 */
final class FileRepair {
  private final TableStore hot;
  private final TableStore remote;
  private final Transfers transfers;
  private final BranchCopy download;
  private final BranchCopy upload;
  private final Set<Location> compared = new HashSet<>();

  FileRepair(TableStore hot, Location remoteRoot, Transfers transfers) {
    this.hot = hot;
    this.transfers = transfers;
    upload = BranchCopy.of(hot, remoteRoot, this::compare);
    remote = upload.to();
    download = BranchCopy.of(remote, hot.location(), this::compare);
  }

  void run() {
    Snapshot previous = null;
    for (Snapshot commit : shared(hot.snapshots(), remote.snapshots())) {
      Snapshot parent = previous;
      previous = mends(copy -> copy.filesOf(commit, parent)) ? commit : null;
    }
    for (Snapshot commit : shared(hot.changelogs(), remote.changelogs())) {
      mends(copy -> copy.changesOf(commit));
    }
    for (String name : hot.tags().names()) {
      Optional<Tag> tag = inBoth(() -> hot.tags().find(name), () -> remote.tags().find(name));
      tag.ifPresent(found -> mends(copy -> copy.stateOf(found.snapshot())));
    }
  }

  /** Reads the newest snapshot's hot files, which may have no copy or one with the same damage. */
  void verify() {
    BranchCopy reading =
        new BranchCopy(
            hot,
            remote,
            copies -> transfers.verify(copies.stream().filter(this::isKeptHot).toList()));
    MissingFiles.retrying(() -> hot.commitLog().latest().ifPresent(reading::stateOf));
  }

  /** Either tier's manifests can tell a version's files. False if it is not whole afterwards. */
  private boolean mends(Consumer<BranchCopy> version) {
    return MissingFiles.attempt(
            StorageException::isMissingOrDamaged, () -> version.accept(download))
        || MissingFiles.attempt(StorageException::isMissingOrDamaged, () -> version.accept(upload));
  }

  private void compare(List<Copy> copies) {
    List<Copy> fresh =
        copies.stream()
            .filter(copy -> !compared.contains(inHot(copy)) && isKeptHot(copy))
            .map(copy -> inHot(copy).equals(copy.to()) ? copy.trustingSource() : copy)
            .toList();
    transfers.make(fresh);
    fresh.forEach(copy -> compared.add(inHot(copy)));
  }

  private boolean isKeptHot(Copy copy) {
    return !copy.isOfLog() || hot.storage().exists(inHot(copy));
  }

  private Location inHot(Copy copy) {
    return copy.from().isWithin(remote.location()) ? copy.to() : copy.from();
  }

  private static List<Snapshot> shared(SnapshotStore own, SnapshotStore uploaded) {
    return own.ids().stream()
        .flatMap(id -> inBoth(() -> own.find(id), () -> uploaded.find(id)).stream())
        .toList();
  }

  private static <T> Optional<T> inBoth(Supplier<Optional<T>> own, Supplier<Optional<T>> uploaded) {
    Optional<T> found = MetadataRepair.unlessDamaged(own);
    return found.equals(MetadataRepair.unlessDamaged(uploaded)) ? found : Optional.empty();
  }
}
