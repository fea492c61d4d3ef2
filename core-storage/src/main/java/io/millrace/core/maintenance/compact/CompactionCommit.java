package io.millrace.core.maintenance.compact;

import static java.util.Objects.requireNonNull;

import io.millrace.core.commit.Change;
import io.millrace.core.commit.Committer;
import io.millrace.core.commit.IndexChange;
import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.format.deletion.Mask;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.CommitUnknownException;
import io.millrace.core.store.TableStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Commits, in one snapshot, all the work that others have not overtaken, and deletes the rest. */
final class CompactionCommit implements Committer.Proposal {
  private final TableStore target;

  private final LiveBuckets read;
  private final List<Work.Completed> done;
  private List<Work.Completed> lost = List.of();

  CompactionCommit(TableStore target, LiveBuckets read, List<Work.Completed> done) {
    this.target = target;

    this.read = read;
    this.done = done;
  }

  Compaction.Result by(Committer committer) {
    Optional<Snapshot> committed =
        done.isEmpty()
            ? Optional.empty()
            : CommitUnknownException.undoingIfFailed(
                () -> committer.commit(this), () -> discard(done));
    discard(lost);
    return new Compaction.Result(
        committed,
        bucketsOf(lost).stream()
            .collect(Collectors.toMap(bucket -> bucket, bucket -> Set.copyOf(read.of(bucket)))));
  }

  @Override
  public Change on(@Nullable Snapshot base) {
    Predicate<Work> holds = base == null ? work -> false : holdsOn(base);
    Map<Boolean, List<Work.Completed>> byValidity =
        done.stream().collect(Collectors.partitioningBy(each -> holds.test(each.work())));
    lost = requireNonNull(byValidity.get(false));
    List<ManifestEntry> entries = new ArrayList<>();
    List<ManifestEntry> changelog = new ArrayList<>();
    List<Mask> masks = new ArrayList<>();
    for (Work.Completed each : requireNonNull(byValidity.get(true))) {
      entries.addAll(each.work().entries());
      for (Compacted result : each.results()) {
        entries.addAll(result.entries());
        changelog.addAll(result.changelog());
        masks.addAll(result.masks());
      }
    }
    return Change.compaction(entries, read.vectors())
        .withChangelog(changelog)
        .withIndex(IndexChange.rewriting(read.vectors(), masks));
  }

  /** Work holds if all that has happened to its files is the arrival of newer ones. */
  private Predicate<Work> holdsOn(Snapshot base) {
    if (base.equals(read.snapshot())) {
      return work -> true;
    }
    LiveBuckets now =
        LiveBuckets.read(target, base, target.manifests().dataManifests(base), bucketsOf(done));
    Map<Bucket, Set<ManifestEntry.Identity>> live = new HashMap<>();
    now.files().forEach((bucket, files) -> live.put(bucket, identities(bucket, files)));
    return work -> {
      Set<ManifestEntry.Identity> basis = identities(work.bucket(), work.basis());
      Set<ManifestEntry.Identity> files = live.getOrDefault(work.bucket(), Set.of());
      // A rollback can bring back older files too.
      long newest =
          work.basis().stream().mapToLong(file -> file.keys().maxSequence()).max().orElse(-1);
      Set<ManifestEntry.Identity> arrived =
          identities(
              work.bucket(),
              now.of(work.bucket()).stream()
                  .filter(
                      file ->
                          file.level() == 0
                              && (file.keys().maxSequence() >= newest
                                  || read.of(work.bucket()).contains(file)))
                  .toList());
      return files.containsAll(basis)
          && (!target.schema().hasPrimaryKey()
              || files.stream().allMatch(file -> basis.contains(file) || arrived.contains(file)))
          && work.basis().stream()
              .allMatch(file -> deletedRows(read, file).equals(deletedRows(now, file)));
    };
  }

  private void discard(List<Work.Completed> unused) {
    unused.forEach(each -> each.results().forEach(result -> target.discard(result.written())));
  }

  private static Set<Bucket> bucketsOf(List<Work.Completed> some) {
    return some.stream().map(each -> each.work().bucket()).collect(Collectors.toSet());
  }

  private static Set<ManifestEntry.Identity> identities(Bucket bucket, List<DataFile> files) {
    return files.stream()
        .map(file -> ManifestEntry.add(bucket, file).identity())
        .collect(Collectors.toSet());
  }

  // Vectors only grow. The committer compares the positions themselves.
  private static Optional<OptionalLong> deletedRows(LiveBuckets state, DataFile file) {
    return state.vectors().find(file).map(DeletionVector::cardinality);
  }
}
