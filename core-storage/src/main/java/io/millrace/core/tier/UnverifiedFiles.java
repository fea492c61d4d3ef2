package io.millrace.core.tier;

import io.millrace.core.maintenance.expire.ReachableFiles;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The files of the commits, on any branch, for which no upload mark vouches. */
final class UnverifiedFiles {
  private final TableStore table;
  private final Set<String> names = new HashSet<>();
  private final Set<String> seenCommits = new HashSet<>();

  UnverifiedFiles(TableStore table) {
    this.table = table;
  }

  boolean contains(String name) {
    return names.contains(name);
  }

  /** Takes in the commits up to now. */
  void catchUp() {
    for (TableStore branch : table.allBranches()) {
      MissingFiles.retried(() -> commitsAfterMark(branch).map(this::add).toList());
    }
  }

  private Stream<Snapshot> commitsAfterMark(TableStore branch) {
    SnapshotStore snapshots = branch.snapshots();
    return UploadMark.findStanding(branch)
        .map(UploadMark::snapshot)
        .map(
            uploaded ->
                Stream.iterate(
                        snapshots.find(uploaded + 1),
                        Optional::isPresent,
                        commit -> snapshots.find(commit.orElseThrow().id() + 1))
                    .flatMap(Optional::stream))
        .orElseGet(() -> snapshots.all().stream());
  }

  private boolean add(Snapshot commit) {
    if (!seenCommits.contains(commit.fingerprint())) {
      ReachableFiles files = new ReachableFiles(table, false, this::add);
      files.additions(ReachableFiles.Role.DATA, files.list(commit.manifests().delta()));
      // A branch that began at a tag may lack its changelog.
      new ReachableFiles(table, true, this::add).changelog(commit);
    }
    return seenCommits.add(commit.fingerprint());
  }

  private void add(ReachableFiles.Reached file) {
    names.add(file.location().name());
  }
}
