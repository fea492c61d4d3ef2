package io.millrace.core.maintenance.expire;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.store.TagStore;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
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
    List<Tag> tags = table.tags().all();
    NavigableMap<Long, Snapshot> tagged = TagStore.byId(tags);
    spare(garbage, tags, Stream.of(tagged.floorEntry(first), tagged.floorEntry(last)));
  }

  /** Spares what is held of the files of a snapshot that has lost a tag. */
  void spareBeside(Garbage garbage, Snapshot untagged) {
    List<Tag> tags = table.tags().all();
    NavigableMap<Long, Snapshot> tagged = TagStore.byId(tags);
    // A rollback brings files back that the tags in between lack.
    boolean hasRollback =
        untagged.restores()
            || tags.stream().anyMatch(tag -> tag.isPin() || tag.snapshot().restores());
    spare(
        garbage,
        tags,
        hasRollback
            ? tagged.entrySet().stream()
            : Stream.of(tagged.floorEntry(untagged.id()), tagged.higherEntry(untagged.id())));
  }

  // The tags are listed first: a fast-forward pins its source before another branch comes to use
  // it.
  private void spare(Garbage garbage, List<Tag> tags, Stream<Map.Entry<Long, Snapshot>> nearest) {
    // A rollback that died at once has pinned only its target, which need not be the nearest.
    Stream<Snapshot> pinned = tags.stream().filter(Tag::isPin).map(Tag::snapshot);
    Stream.concat(nearest.filter(Objects::nonNull).map(Map.Entry::getValue), pinned)
        .distinct()
        .forEach(garbage::spare);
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
