package io.millrace.core.maintenance.expire;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The tags and other branches that may share files with a version that goes. A file lives through
 * consecutive snapshots, so the nearest tags answer for all. Where a rollback has broken that rule,
 * its {@link Pins} are the nearest.
 */
final class Holders {
  private final TableStore table;
  private final Set<String> ofOtherBranches = new HashSet<>();
  private final Set<String> visited = new HashSet<>();

  Holders(TableStore table) {
    this.table = table;
  }

  /** The names of what a commit has beyond the one before it, as far as that still exists. */
  static Set<String> changesOf(TableStore table, Snapshot commit) {
    Set<String> names = new HashSet<>();
    ReachableFiles files =
        new ReachableFiles(table, true, file -> names.add(file.location().name()));
    files.list(commit.manifests().base());
    files.additions(ReachableFiles.Role.DATA, files.list(commit.manifests().delta()));
    files.changelog(commit);
    files.indexes(commit);
    return names;
  }

  /**
   * Spares what is held of files that were last live in a snapshot from {@code first} to {@code
   * last}.
   */
  void spare(Garbage garbage, long first, long last) {
    // Tags come first: a fast-forward pins its source before another branch comes to use it.
    List<Tag> tags = table.tags().all();
    NavigableMap<Long, Snapshot> tagged = new TreeMap<>();
    tags.forEach(tag -> tagged.put(tag.snapshot().id(), tag.snapshot()));
    Stream.of(tagged.floorEntry(first), tagged.floorEntry(last))
        .filter(Objects::nonNull)
        .map(Map.Entry::getValue)
        .distinct()
        .forEach(garbage::spare);
    // A rollback that died at once has pinned only its target, which need not be the nearest.
    tags.stream().filter(Tag::isPin).map(Tag::snapshot).distinct().forEach(garbage::spare);
    for (TableStore branch : table.allBranches()) {
      if (!branch.branch().equals(table.branch())) {
        spareBranch(garbage, branch);
      }
    }
  }

  // After a fast-forward, branches share files under any ids.
  private void spareBranch(Garbage garbage, TableStore branch) {
    Optional<Snapshot> earliest = branch.snapshots().earliest();
    earliest.ifPresent(garbage::spare);
    for (SnapshotStore commits : List.of(branch.snapshots(), branch.changelogs())) {
      for (long id : commits.ids()) {
        String file = commits.file(id).text();
        if (!visited.contains(file)) {
          commits.find(id).ifPresent(commit -> ofOtherBranches.addAll(changesOf(table, commit)));
          visited.add(file);
        }
      }
    }
    // What the snapshots that expired meanwhile had added may have been missed.
    branch
        .snapshots()
        .earliest()
        .filter(now -> !earliest.equals(Optional.of(now)))
        .ifPresent(garbage::spare);
    garbage.spare(ofOtherBranches);
    branch.tags().byId().values().forEach(garbage::spare);
  }
}
