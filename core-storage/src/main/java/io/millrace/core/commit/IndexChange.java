package io.millrace.core.commit;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.deletion.Mask;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import java.util.List;
import java.util.Set;

/**
 * What a commit does to deletion vectors and hash indexes. The vectors of the files that it removes
 * go with them.
 *
 * @param seen the vectors that were applied when the removed files were read
 * @param hashIndexes new files, each of which replaces that of its bucket
 * @param clearedPartitions lose their rows unread, and so all their indexes
 */
public record IndexChange(
    DeletionVectors seen,
    List<Mask> masks,
    List<IndexEntry> hashIndexes,
    Set<BinaryRow> clearedPartitions) {
  public static final IndexChange NONE = rewriting(DeletionVectors.NONE, List.of());

  public static IndexChange rewriting(DeletionVectors seen, List<Mask> masks) {
    return new IndexChange(seen, masks, List.of(), Set.of());
  }

  public IndexChange withHashIndexes(List<IndexEntry> replacements) {
    return new IndexChange(seen, masks, replacements, clearedPartitions);
  }

  public IndexChange clearing(Set<BinaryRow> partitions) {
    return new IndexChange(seen, masks, hashIndexes, partitions);
  }

  boolean isEmpty() {
    return masks.isEmpty() && hashIndexes.isEmpty() && clearedPartitions.isEmpty();
  }
}
