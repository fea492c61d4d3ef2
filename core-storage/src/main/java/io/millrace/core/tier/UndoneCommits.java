package io.millrace.core.tier;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A note, in the hot tier, of commits that a branch has given up on purpose. Without one, the
 * remote tier takes a commit that the hot tier lacks for a lost one, and keeps it.
 *
 * @param commits their fingerprints
 */
record UndoneCommits(String branch, List<String> commits) {
  static final SideState<UndoneCommits> NOTE =
      new SideState<>("tier/undone-", UndoneCommits.class, SideState.Keeping.DISPENSABLE);

  /** Gives up whatever the remote tier has from an id on, or has in place of the branch's own. */
  static void announce(TableStore hot, Location remoteRoot, long firstId) {
    // First, so that a commit which is made and uploaded meanwhile is not among them.
    List<Snapshot> uploaded = hot.at(remoteRoot).snapshots().all();
    long oldest = hot.snapshots().earliest().map(Snapshot::id).orElse(0L);
    record(
        hot,
        uploaded.stream()
            .filter(
                each -> each.id() >= firstId || (each.id() >= oldest && !hot.snapshots().has(each)))
            .map(Snapshot::fingerprint));
  }

  static void record(TableStore hot, Stream<String> fingerprints) {
    List<String> commits = fingerprints.toList();
    if (!commits.isEmpty()) {
      notes(hot).create(UUID.randomUUID(), new UndoneCommits(hot.branch(), commits));
    }
  }

  static boolean include(TableStore hot, Snapshot commit) {
    return notes(hot).list().keySet().stream()
        .flatMap(key -> notes(hot).find(key).stream())
        .anyMatch(
            note ->
                note.branch.equals(hot.branch()) && note.commits.contains(commit.fingerprint()));
  }

  static void forgetOlderThan(TableStore hot, long millis) {
    notes(hot).list().entrySet().stream()
        .filter(note -> note.getValue().modifiedMillis() < millis)
        .forEach(note -> notes(hot).delete(note.getKey()));
  }

  /** They outlive a branch, so they lie with the main one. */
  private static SideState.Notes<UndoneCommits> notes(TableStore hot) {
    return NOTE.in(hot.storage(), hot.location());
  }
}
