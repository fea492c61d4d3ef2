package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.maintenance.expire.Pins;
import io.millrace.core.maintenance.expire.TagRelease;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.store.ConsumerStore;
import io.millrace.core.store.SchemaStore;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Removes the remote tags, consumers, schemas and branches that the hot tier no longer has. Any of
 * them may instead be the first loss of many, so two passes must miss it in a table that is whole.
 * A branch with commits goes only if its deletion was noted.
 */
record RemoteDeletions(TableStore table, List<TableStore> branches, Location remoteRoot) {
  /** Removes those that were absent before too, and gives the others. */
  Set<String> remove(Set<String> absentBefore) {
    Map<String, Runnable> removals = new TreeMap<>();
    branches.forEach(branch -> addWithin(branch, removals));
    for (Location root : absentBranches(table, remoteRoot)) {
      if (!isLost(table, root)) {
        removals.put("/branch/" + root.name(), () -> removeBranch(table.storage(), root));
      }
    }
    if (removals.isEmpty()
        || !branches.stream().allMatch(branch -> IntegrityCheck.isWhole(branch, remoteRoot))) {
      return Set.of();
    }
    Set<String> absent = new TreeSet<>();
    removals.forEach(
        (name, removal) -> {
          if (absentBefore.contains(name)) {
            removal.run();
          } else {
            absent.add(name);
          }
        });
    return absent;
  }

  // The remote tier is listed first: what another pass adds to it meanwhile is then seen as hot.
  private void addWithin(TableStore hot, Map<String, Runnable> removals) {
    TableStore remote = hot.at(remoteRoot);
    Storage storage = remote.storage();
    String prefix = remote.branchRoot().text().substring(remote.location().text().length());
    // The remote tier expires later, so it releases its pins itself.
    List<Tag> mirrored =
        remote.tags().all().stream().filter(tag -> !Pins.spansCommits(tag)).toList();
    for (Tag tag : without(mirrored, Tag::name, () -> hot.tags().names())) {
      removals.put(
          "%s/tag/%s/%s".formatted(prefix, tag.name(), tag.snapshot().fingerprint()),
          () -> new TagRelease(remote).delete(tag));
    }
    ConsumerStore consumers = remote.consumers();
    for (String id :
        without(
            consumers.nextSnapshots().keySet(),
            each -> each,
            () -> hot.consumers().nextSnapshots().keySet())) {
      removals.put(prefix + "/consumer/" + id, () -> consumers.delete(id));
    }
    for (long id : without(remote.schemas().ids(), each -> each, () -> hot.schemas().ids())) {
      if (id > hot.schema().id()
          && id > remote.commitLog().latest().map(Snapshot::schemaId).orElse(0L)) {
        removals.put(prefix + "/schema/" + id, () -> storage.delete(remote.schemas().file(id)));
      }
    }
  }

  /** Whether the remote tier has a branch that the table lacks, and has not given up. */
  static boolean hasLostBranch(TableStore table, Location remoteRoot) {
    return absentBranches(table, remoteRoot).stream().anyMatch(root -> isLost(table, root));
  }

  private static List<Location> absentBranches(TableStore table, Location remoteRoot) {
    return without(
        table.at(remoteRoot).branches().roots().values().stream().skip(1).toList(),
        Location::name,
        () -> table.branches().roots().values().stream().skip(1).map(Location::name).toList());
  }

  private static boolean isLost(TableStore table, Location remoteBranch) {
    String name = remoteBranch.name().substring("branch-".length());
    return new SchemaStore(table.storage(), remoteBranch).exists()
        && new SnapshotStore(table.storage(), remoteBranch)
            .lastListed()
            .filter(top -> !UndoneCommits.include(table.branchAt(name, remoteBranch), top))
            .isPresent();
  }

  static void removeBranch(Storage storage, Location root) {
    // Without its schemas it is no branch, however much else is left.
    storage.deleteTree(root.child("schema"));
    storage.deleteTree(root);
  }

  private static <T, K> List<T> without(
      Collection<T> remote, Function<T, K> key, Supplier<Collection<K>> hot) {
    Set<K> kept = remote.isEmpty() ? Set.of() : Set.copyOf(hot.get());
    return remote.stream().filter(each -> !kept.contains(key.apply(each))).toList();
  }
}
