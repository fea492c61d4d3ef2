package io.millrace.core.expire;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.SnapshotStore;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The tags and other branches that may share files with a version that goes. Along one line of
 * history a file lives through consecutive snapshots, so the nearest tags answer for all of them.
 */
final class Holders {
  private final History history;
  private final UsedNames ofOtherBranches;
  private final Set<Snapshot.Manifests> visited = new HashSet<>();

  Holders(History history) {
    this.history = history;
    ofOtherBranches = new UsedNames(history);
  }

  /**
   * Spares what is held of files that were last live in a snapshot from {@code first} to {@code
   * last}.
   */
  void spare(Garbage garbage, long first, long last) {
    NavigableMap<Long, Snapshot> tagged = history.tagged();
    Stream.of(tagged.floorEntry(first), tagged.floorEntry(last))
        .filter(Objects::nonNull)
        .map(Map.Entry::getValue)
        .distinct()
        .forEach(garbage::spare);
    for (History branch : history.branches()) {
      if (!branch.branchRoot().equals(history.branchRoot())) {
        spareBranch(garbage, branch, last);
      }
    }
  }

  // Branches share ids up to where they part, which is recorded nowhere. So all up to the id count.
  private void spareBranch(Garbage garbage, History branch, long id) {
    Optional<Snapshot> earliest = branch.snapshots().earliest();
    earliest.ifPresent(garbage::spare);
    for (Snapshot snapshot : upTo(branch.snapshots(), earliest, id)) {
      if (!visited.contains(snapshot.manifests())) {
        ofOtherBranches.addChanges(snapshot);
        ofOtherBranches.addIndexes(snapshot);
        visited.add(snapshot.manifests());
      }
    }
    // What the snapshots that expired meanwhile had added may have been missed.
    branch
        .snapshots()
        .earliest()
        .filter(now -> !earliest.equals(Optional.of(now)))
        .ifPresent(garbage::spare);
    upTo(branch.changelogs(), branch.changelogs().earliest(), id)
        .forEach(ofOtherBranches::addChanges);
    garbage.spare(ofOtherBranches.names());
    NavigableMap<Long, Snapshot> tagged = branch.tagged();
    tagged
        .headMap(Objects.requireNonNullElse(tagged.higherKey(id), id), true)
        .values()
        .forEach(garbage::spare);
  }

  private static List<Snapshot> upTo(SnapshotStore store, Optional<Snapshot> earliest, long id) {
    if (earliest.isEmpty() || earliest.get().id() > id) {
      return List.of();
    }
    long last = Math.min(id, store.latest().map(Snapshot::id).orElse(0L));
    return LongStream.rangeClosed(earliest.get().id(), last)
        .mapToObj(store::find)
        .flatMap(Optional::stream)
        .toList();
  }
}
