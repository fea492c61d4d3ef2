package io.millrace.core.change;

import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.SnapshotStore;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.write.FileTarget;
import java.util.function.LongFunction;

/**
 * What a statement needs of its table in order to commit.
 *
 * @param schemas gives the schema with an id
 */
public record TableAccess(
    String name,
    FileTarget target,
    SnapshotStore snapshots,
    ManifestStore manifests,
    LongFunction<TableSchema> schemas,
    TaskRunner runner) {
  DeletionVectors vectors(Snapshot snapshot) {
    return DeletionVectors.areEnabled(target.schema())
        ? DeletionVectors.of(manifests, target.paths(), snapshot, entry -> true)
        : DeletionVectors.NONE;
  }
}
