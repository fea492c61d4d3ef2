package io.millrace.core.expire;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Gathers the names of the files that versions refer to, reading each manifest once. */
final class UsedNames {
  private final ManifestStore store;
  private final Set<String> names = new HashSet<>();
  private final Set<String> opened = new HashSet<>();

  UsedNames(History history) {
    store = history.manifests();
  }

  Set<String> names() {
    return names;
  }

  /** Everything that a snapshot or a tag refers to. Only its changelog may be missing. */
  void addWhole(Snapshot version) {
    addEntries(addList(version.manifests().base()));
    addEntries(addList(version.manifests().delta()));
    addIndexes(version);
    addChangelog(version);
  }

  /** What a commit has beyond the one before it, as far as that still exists. */
  void addChanges(Snapshot commit) {
    Missing.asEmpty(() -> addList(commit.manifests().base()));
    Missing.asEmpty(() -> addEntries(addList(commit.manifests().delta())));
    addChangelog(commit);
  }

  /** All that is left of a commit whose snapshot has expired. */
  void addRemains(Snapshot commit) {
    addChanges(commit);
    for (ManifestFile manifest : Missing.asEmpty(() -> store.readList(commit.manifests().base()))) {
      Missing.asEmpty(() -> addEntries(List.of(manifest)));
    }
  }

  void addIndexes(Snapshot version) {
    String index = version.manifests().index();
    if (index != null && !names.contains(index)) {
      store.indexes(version).forEach(entry -> names.add(entry.fileName()));
      names.add(index);
    }
    if (version.inherited().statistics() != null) {
      names.add(version.inherited().statistics());
    }
  }

  // A tag does not hold its changelog, so a snapshot that was made from one may lack it too.
  private void addChangelog(Snapshot commit) {
    Snapshot.ListFile list = commit.manifests().changelog();
    if (list != null) {
      addEntries(Missing.asEmpty(() -> addList(list)));
    }
  }

  private List<ManifestFile> addList(Snapshot.ListFile list) {
    List<ManifestFile> manifests = store.readList(list);
    names.add(list.name());
    manifests.forEach(manifest -> names.addAll(Garbage.withSidecars(manifest)));
    return manifests;
  }

  private List<ManifestFile> addEntries(List<ManifestFile> manifests) {
    List<ManifestFile> unread =
        manifests.stream().filter(each -> !opened.contains(each.name())).toList();
    store.read(
        unread,
        (kind, bucket) -> kind == ManifestEntry.Kind.ADD,
        entry -> names.addAll(Garbage.withSidecars(entry)));
    unread.forEach(manifest -> opened.add(manifest.name()));
    return manifests;
  }
}
