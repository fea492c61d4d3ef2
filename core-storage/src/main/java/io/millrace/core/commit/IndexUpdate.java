package io.millrace.core.commit;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.deletion.Mask;
import io.millrace.core.format.deletion.VectorEditor;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** Applies a change to the index files of one snapshot, unless it conflicts with them. */
final class IndexUpdate {
  private final TableStore target;
  private final IndexChange change;
  private final TablePaths paths;
  private final List<IndexEntry> stored;
  private final DeletionVectors vectors;
  // For each bucket and data file, the whole of its new vector.
  private final Map<Bucket, Map<String, RoaringBitmap>> edits = new LinkedHashMap<>();

  IndexUpdate(TableStore target, IndexChange change, List<IndexEntry> stored) {
    this.target = target;
    this.change = change;
    this.stored = stored;
    paths = target.paths();
    vectors = DeletionVectors.of(paths, stored);
  }

  /** Drops the vectors of files that go, provided that they are those that the change has seen. */
  void remove(List<ManifestEntry> entries) {
    Set<String> added =
        entries.stream()
            .filter(entry -> entry.kind() == ManifestEntry.Kind.ADD)
            .map(entry -> entry.file().name())
            .collect(Collectors.toSet());
    for (ManifestEntry entry : entries) {
      DataFile file = entry.file();
      if (added.contains(file.name())
          || change.clearedPartitions().contains(entry.bucket().partition())) {
        continue;
      }
      if (DeletionVectors.areEnabled(target.schema()) && !isAsSeen(file)) {
        throw conflict("another commit has deleted rows of file " + file.name());
      }
      if (vectors.find(file).isPresent()) {
        editsOf(entry.bucket()).put(file.name(), new RoaringBitmap());
      }
    }
  }

  /** Adds the change's masks. Others may have deleted other rows of those files meanwhile. */
  void mask(Collection<ManifestEntry> liveAfter) {
    Map<String, DataFile> files = new HashMap<>();
    liveAfter.forEach(entry -> files.put(entry.file().name(), entry.file()));
    for (Mask mask : change.masks()) {
      DataFile file = files.get(mask.dataFile());
      if (file == null) {
        throw conflict("another commit has removed file " + mask.dataFile());
      }
      RoaringBitmap before = positions(file, vectors);
      if (RoaringBitmap.intersects(before, mask.positions())) {
        throw conflict("another commit has changed the same rows of file " + file.name());
      }
      editsOf(mask.bucket()).computeIfAbsent(file.name(), name -> before).or(mask.positions());
    }
  }

  /** Writes the vector files, and gives all index files of the next snapshot. */
  List<IndexEntry> finish(Consumer<Location> created) {
    Map<Slot, List<IndexEntry>> slots = new LinkedHashMap<>();
    stored.stream()
        .filter(entry -> !change.clearedPartitions().contains(entry.partition()))
        .forEach(
            entry -> slots.computeIfAbsent(Slot.of(entry), slot -> new ArrayList<>()).add(entry));
    change.hashIndexes().forEach(entry -> slots.put(Slot.of(entry), List.of(entry)));
    VectorEditor editor = new VectorEditor(target.storage(), paths, target.schema(), created);
    edits.forEach(
        (bucket, ofBucket) -> {
          Slot slot = new Slot(IndexEntry.VECTORS, bucket.partition(), bucket.number());
          slots.put(slot, editor.edit(bucket, slots.getOrDefault(slot, List.of()), ofBucket));
        });
    return slots.values().stream().flatMap(List::stream).toList();
  }

  private Map<String, RoaringBitmap> editsOf(Bucket bucket) {
    return edits.computeIfAbsent(bucket, each -> new LinkedHashMap<>());
  }

  // A vector also moves to a new file when one beside it changes.
  private boolean isAsSeen(DataFile file) {
    return change.seen().find(file).equals(vectors.find(file))
        || positions(file, change.seen()).equals(positions(file, vectors));
  }

  private RoaringBitmap positions(DataFile file, DeletionVectors source) {
    return source
        .find(file)
        .map(vector -> vector.read(target.storage(), file.rowCount()))
        .orElseGet(RoaringBitmap::new);
  }

  private CommitConflictException conflict(String event) {
    return new CommitConflictException(target.name(), event);
  }

  private record Slot(String type, BinaryRow partition, int bucket) {
    static Slot of(IndexEntry entry) {
      return new Slot(entry.type(), entry.partition(), entry.bucket());
    }
  }
}
