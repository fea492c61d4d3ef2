package io.millrace.core.expire;

import io.millrace.core.fs.Location;
import io.millrace.core.fs.StorageException;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.options.ExpiryOptions;
import io.millrace.core.plan.LiveFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files that a version leaves behind: first gathered, then narrowed by the versions that stay, then
 * deleted. Gathering passes over what is gone already; narrowing never does.
 */
final class Garbage {
  private static final Logger LOG = LoggerFactory.getLogger(Garbage.class);

  /** Beyond this, pruning a snapshot by partition beats reading its newer manifests. */
  private static final long MAX_UNPRUNED_BYTES = 16L << 20;

  private final History history;
  private final ManifestStore store;
  private final TablePaths paths;
  private final Map<Stage, Map<String, Set<Location>>> files = new EnumMap<>(Stage.class);
  private final Set<BinaryRow> partitions = new HashSet<>();

  Garbage(History history) {
    this.history = history;
    store = history.manifests();
    paths = history.paths();
  }

  static List<String> withSidecars(ManifestEntry entry) {
    return named(entry.file().name(), entry.file().rare().extraFiles());
  }

  static List<String> withSidecars(ManifestFile manifest) {
    return named(manifest.name(), manifest.extraFiles());
  }

  void addData(ManifestEntry entry) {
    partitions.add(entry.bucket().partition());
    paths.withSidecars(entry.bucket(), entry.file()).forEach(file -> add(Stage.DATA, file));
  }

  /** The files that a commit removes. One that it adds again has only moved, or has a new index. */
  void addRemovedBy(Snapshot commit, java.util.function.Predicate<DataFile> wanted) {
    List<ManifestFile> delta = store.readList(commit.manifests().delta());
    if (delta.stream().anyMatch(manifest -> manifest.deletedCount() > 0)) {
      List<ManifestEntry> entries = entries(delta);
      entries.stream()
          .filter(entry -> entry.kind() == ManifestEntry.Kind.DELETE && wanted.test(entry.file()))
          .forEach(this::addData);
      entries.stream()
          .filter(entry -> entry.kind() == ManifestEntry.Kind.ADD)
          .forEach(entry -> spare(withSidecars(entry)));
    }
  }

  void addManifests(Snapshot version) {
    addList(version.manifests().base());
    addList(version.manifests().delta());
  }

  void addChangelog(Snapshot commit) {
    if (commit.manifests().changelog() != null) {
      for (ManifestFile manifest : addList(commit.manifests().changelog())) {
        for (ManifestEntry entry : Missing.asEmpty(() -> entries(List.of(manifest)))) {
          paths
              .withSidecars(entry.bucket(), entry.file())
              .forEach(file -> add(Stage.CHANGELOG, file));
        }
      }
    }
  }

  /** A version's indexes and statistics, unless one that stays has the same. */
  void addIndexes(Snapshot version, Snapshot kept) {
    String index = version.manifests().index();
    if (index != null && !index.equals(kept.manifests().index())) {
      Missing.asEmpty(() -> store.indexes(version))
          .forEach(entry -> add(Stage.INDEX, paths.indexFile(entry)));
      add(Stage.LIST, paths.manifest(index));
    }
    if (version.inherited().statistics() != null) {
      add(Stage.LIST, paths.statistics(version.inherited().statistics()));
    }
  }

  void spare(Collection<String> names) {
    for (Map<String, Set<Location>> stage : files.values()) {
      if (names instanceof Set) {
        stage.keySet().removeIf(names::contains);
      } else {
        names.forEach(stage::remove);
      }
    }
  }

  /** Spares all that a version needs but its changelog. */
  void spare(Snapshot kept) {
    spareMetadata(kept);
    spareData(kept);
  }

  /** Spares all but a version's data files and changelog, and gives its manifests. */
  List<ManifestFile> spareMetadata(Snapshot kept) {
    List<ManifestFile> manifests = store.dataManifests(kept);
    manifests.forEach(manifest -> spare(withSidecars(manifest)));
    spare(
        Stream.of(
                kept.manifests().base().name(),
                kept.manifests().delta().name(),
                kept.manifests().index(),
                kept.inherited().statistics())
            .filter(Objects::nonNull)
            .toList());
    if (!of(Stage.INDEX).isEmpty()) {
      spare(store.indexes(kept).stream().map(IndexEntry::fileName).toList());
    }
    return manifests;
  }

  /**
   * Spares what a later snapshot has brought back. That takes a manifest of its own, so the usual
   * answer needs none of those that it shares with a version in which the data files are dead.
   */
  void spareRevived(Snapshot later, List<ManifestFile> whereDead) {
    Set<String> shared = whereDead.stream().map(ManifestFile::name).collect(Collectors.toSet());
    List<ManifestFile> newer =
        spareMetadata(later).stream()
            .filter(each -> each.addedCount() > 0 && !shared.contains(each.name()))
            .toList();
    if (!of(Stage.DATA).isEmpty()
        && (newer.stream().mapToLong(ManifestFile::length).sum() > MAX_UNPRUNED_BYTES
            || addsAny(newer))) {
      spareData(later);
    }
  }

  void delete() {
    files
        .values()
        .forEach(stage -> stage.values().forEach(same -> same.forEach(history.storage()::delete)));
    if (history.schema().options().get(ExpiryOptions.CLEAN_DIRECTORIES)) {
      Stream.of(Stage.DATA, Stage.CHANGELOG, Stage.INDEX)
          .flatMap(stage -> of(stage).values().stream())
          .flatMap(Set::stream)
          .map(Location::parent)
          .filter(directory -> directory.name().startsWith("bucket-"))
          .distinct()
          .forEach(this::deleteWhileEmpty);
    }
  }

  private boolean addsAny(List<ManifestFile> manifests) {
    Set<String> names = of(Stage.DATA).keySet();
    AtomicBoolean found = new AtomicBoolean();
    store.read(
        manifests,
        (kind, bucket) -> kind == ManifestEntry.Kind.ADD && partitions.contains(bucket.partition()),
        entry -> {
          if (names.contains(entry.file().name())) {
            found.set(true);
          }
        });
    return found.get();
  }

  private void spareData(Snapshot kept) {
    if (!of(Stage.DATA).isEmpty()) {
      LiveFiles.inPartitions(store, history.schema(), kept, partitions)
          .forEach(entry -> spare(withSidecars(entry)));
    }
  }

  private void deleteWhileEmpty(Location bucket) {
    Location directory = bucket;
    try {
      for (int depth = history.schema().partitionKeys().size();
          depth >= 0 && history.storage().list(directory).isEmpty();
          depth--) {
        history.storage().delete(directory);
        directory = directory.parent();
      }
    } catch (StorageException e) {
      LOG.debug("Keeping {}, to which a writer may have come", directory, e);
    }
  }

  private List<ManifestFile> addList(Snapshot.ListFile list) {
    List<ManifestFile> manifests = Missing.asEmpty(() -> store.readList(list));
    manifests.forEach(
        manifest ->
            withSidecars(manifest).forEach(name -> add(Stage.MANIFEST, paths.manifest(name))));
    add(Stage.LIST, paths.manifest(list.name()));
    return manifests;
  }

  private List<ManifestEntry> entries(List<ManifestFile> manifests) {
    List<ManifestEntry> entries = new ArrayList<>();
    store.read(manifests, (kind, bucket) -> true, entries::add);
    return entries;
  }

  // Files that were migrated from Hive repeat their names in each partition.
  private void add(Stage stage, Location file) {
    of(stage).computeIfAbsent(file.name(), name -> new HashSet<>()).add(file);
  }

  private Map<String, Set<Location>> of(Stage stage) {
    return files.computeIfAbsent(stage, each -> new HashMap<>());
  }

  private static List<String> named(String name, @Nullable List<String> sidecars) {
    return sidecars == null || sidecars.isEmpty()
        ? List.of(name)
        : Stream.concat(Stream.of(name), sidecars.stream()).toList();
  }

  /** In the order of deletion: a file goes before the one through which a second run finds it. */
  private enum Stage {
    DATA,
    CHANGELOG,
    INDEX,
    MANIFEST,
    LIST
  }
}
