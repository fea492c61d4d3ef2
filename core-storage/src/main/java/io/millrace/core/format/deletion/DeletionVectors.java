package io.millrace.core.format.deletion;

import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.options.DeletionVectorOptions;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The deletion vectors of some data files in one snapshot. */
public final class DeletionVectors implements Serializable {
  public static final DeletionVectors NONE = new DeletionVectors(Map.of());

  private static final long serialVersionUID = 1L;

  private final Map<String, DeletionVector> byDataFile;

  private DeletionVectors(Map<String, DeletionVector> byDataFile) {
    this.byDataFile = byDataFile;
  }

  /** Without the option, a table's vectors have no effect. */
  public static boolean areEnabled(TableSchema schema) {
    return schema.options().get(DeletionVectorOptions.ENABLED);
  }

  /** The vectors in the wanted index files of a snapshot. Reads its index manifest. */
  public static DeletionVectors of(
      ManifestStore manifests,
      TablePaths paths,
      Snapshot snapshot,
      java.util.function.Predicate<IndexEntry> wanted) {
    return of(paths, manifests.indexes(snapshot).stream().filter(wanted).toList());
  }

  public static DeletionVectors of(TablePaths paths, List<IndexEntry> indexes) {
    Map<String, DeletionVector> vectors = new HashMap<>();
    for (IndexEntry entry : indexes) {
      Location file = paths.indexFile(entry);
      for (IndexEntry.VectorRange range : entry.vectors()) {
        if (vectors.put(range.dataFile(), new DeletionVector(file, entry.length(), range))
            != null) {
          throw StorageException.damaged(
              file, "it has a second deletion vector for " + range.dataFile());
        }
      }
    }
    return vectors.isEmpty() ? NONE : new DeletionVectors(vectors);
  }

  public Optional<DeletionVector> find(DataFile file) {
    return Optional.ofNullable(byDataFile.get(file.name()));
  }

  /** What a task that reads these files must be sent. */
  public DeletionVectors restrictTo(Collection<DataFile> files) {
    Map<String, DeletionVector> kept = new HashMap<>();
    files.forEach(file -> find(file).ifPresent(vector -> kept.put(file.name(), vector)));
    return new DeletionVectors(kept);
  }
}
