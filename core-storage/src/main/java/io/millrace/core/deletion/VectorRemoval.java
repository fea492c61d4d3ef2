package io.millrace.core.deletion;

import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.fs.StorageException;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.TablePaths;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Takes the vectors of removed data files out of a table's index. A vector file is never changed:
 * one that loses some vectors is replaced by a new file with the others.
 *
 * @param created is told of each file before it is written
 */
public record VectorRemoval(
    Storage storage, ManifestStore manifests, TablePaths paths, Consumer<Location> created) {

  /** The index manifest that follows {@code index}; nothing if no index file remains. */
  public Optional<String> remove(String index, Set<String> dataFiles) {
    List<IndexEntry> affected = new ArrayList<>();
    manifests.readIndex(
        index,
        entry -> {
          if (entry.vectors().stream().anyMatch(range -> dataFiles.contains(range.dataFile()))) {
            affected.add(entry);
          }
        });
    if (affected.isEmpty()) {
      return Optional.of(index);
    }
    Map<String, Optional<IndexEntry>> changes = new HashMap<>();
    for (IndexEntry entry : affected) {
      List<IndexEntry.VectorRange> kept =
          entry.vectors().stream().filter(range -> !dataFiles.contains(range.dataFile())).toList();
      changes.put(
          entry.fileName(), kept.isEmpty() ? Optional.empty() : Optional.of(copy(entry, kept)));
    }
    Optional<String> next = manifests.editIndex(index, changes);
    next.map(paths::manifest).ifPresent(created);
    return next;
  }

  private IndexEntry copy(IndexEntry source, List<IndexEntry.VectorRange> kept) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    content.write(VectorFile.VERSION);
    List<IndexEntry.VectorRange> moved = new ArrayList<>();
    try (VectorFile file = new VectorFile(storage.open(paths.indexFile(source), source.length()))) {
      for (IndexEntry.VectorRange range : kept) {
        moved.add(
            new IndexEntry.VectorRange(
                range.dataFile(), content.size(), range.length(), range.cardinality()));
        content.writeBytes(file.block(range));
      }
    }
    String name = "index-" + UUID.randomUUID() + "-0";
    IndexEntry copy =
        new IndexEntry(source.partition(), source.bucket(), name, content.size(), moved, null);
    Location location = paths.indexFile(copy);
    created.accept(location);
    try (OutputStream out = storage.create(location)) {
      content.writeTo(out);
    } catch (IOException e) {
      throw StorageException.failed("write", location, e);
    }
    return copy;
  }
}
