package io.millrace.core.commit;

import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TableSchema;
import java.util.List;
import java.util.Optional;

/**
 * Commits a snapshot that changes nothing. A writer that has read an older schema, and is about to
 * publish, then finds its id taken and reads the schema again.
 */
public final class Barrier {
  private Barrier() {}

  /** Whether the barrier follows {@code base} directly. {@code schema} is the table's newest. */
  public static boolean placeAfter(
      Snapshot base,
      Storage storage,
      Location root,
      Location branchRoot,
      String table,
      TableSchema schema) {
    CommitTarget target = new CommitTarget(storage, root, branchRoot, table, schema, current -> {});
    PendingCommit pending = new PendingCommit(target, null);
    Snapshot barrier =
        pending.prepare(Change.compaction(List.of(), DeletionVectors.NONE), base, schema);
    // An expiry frees old ids too.
    boolean isPlaced =
        target.snapshots().latest().equals(Optional.of(base))
            && new Publisher(target).publish(barrier);
    pending.deleteUnusedFiles(isPlaced);
    return isPlaced;
  }
}
