package io.millrace.core.commit;

import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.DeletionVectorOptions;
import org.roaringbitmap.RoaringBitmap;

/** Checks that no rows were deleted from a change's removed files after it had read them. */
record VectorCheck(CommitTarget target, Change change) {

  void check(Snapshot base, TableSchema currentSchema) {
    boolean enabled = DeletionVectors.areEnabled(target.schema());
    if (enabled != DeletionVectors.areEnabled(currentSchema)) {
      throw conflict("'%s' has changed".formatted(DeletionVectorOptions.ENABLED.key()));
    } else if (!enabled) {
      return;
    }
    TablePaths paths = new TablePaths(target.root(), target.schema());
    DeletionVectors current = DeletionVectors.of(target.manifests(), paths, base, entry -> true);
    for (ManifestEntry entry : change.entries()) {
      if (entry.kind() == ManifestEntry.Kind.DELETE && !isUnchanged(entry.file(), current)) {
        throw conflict("another commit has deleted rows of file " + entry.file().name());
      }
    }
  }

  // A vector also moves to a new file when one beside it changes.
  private boolean isUnchanged(DataFile file, DeletionVectors current) {
    return change.vectors().find(file).equals(current.find(file))
        || positions(file, change.vectors()).equals(positions(file, current));
  }

  private RoaringBitmap positions(DataFile file, DeletionVectors vectors) {
    return vectors
        .find(file)
        .map(vector -> vector.read(target.storage(), file.rowCount()))
        .orElseGet(RoaringBitmap::new);
  }

  private CommitConflictException conflict(String event) {
    return new CommitConflictException(target.name(), event, "Run the statement again.");
  }
}
