package io.millrace.core.commit;

import io.millrace.core.deletion.DeletionVectors;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that one commit adds and removes.
 *
 * @param operation one of the names that the format lists, such as {@code WRITE}
 * @param vectors the deletion vectors that were applied when the removed files were read
 */
public record Change(
    Snapshot.Kind kind,
    List<ManifestEntry> entries,
    @Nullable String operation,
    Renumberer renumberer,
    DeletionVectors vectors) {

  public Change {
    entries = List.copyOf(entries);
  }

  /** New rows. The files of one bucket of an append table are read in the order given. */
  public static Change append(List<ManifestEntry> added, Renumberer renumberer) {
    return new Change(Snapshot.Kind.APPEND, added, "WRITE", renumberer, DeletionVectors.NONE);
  }

  /** The same rows in other files. */
  public static Change compaction(List<ManifestEntry> entries, DeletionVectors vectors) {
    return new Change(
        Snapshot.Kind.COMPACT,
        entries,
        null,
        (overtaken, sequenceNumber) -> {
          throw new IllegalStateException("Compacted rows keep their sequence numbers");
        },
        vectors);
  }
}
