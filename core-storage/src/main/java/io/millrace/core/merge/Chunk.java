package io.millrace.core.merge;

import io.millrace.core.types.RowKind;
import io.millrace.core.vector.LongVector;
import io.millrace.core.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a merge needs to know of some consecutive records of one file.
 *
 * @param columns begins with the key columns
 * @param sequenceNumbers null if the greatest of the file orders every record correctly
 * @param kinds null if no record is a retraction
 */
public record Chunk(
    List<Vector> columns,
    int size,
    FileAge file,
    @Nullable LongVector sequenceNumbers,
    @Nullable LongVector kinds) {

  public boolean isRetraction(int row) {
    return kinds != null && RowKind.isRetraction(kinds.get(row));
  }

  /** Compares two records of one key in merge order: negative if this one is the older. */
  int compareAge(int row, Chunk other, int otherRow) {
    int order = Long.compare(sequence(row), other.sequence(otherRow));
    if (order == 0) {
      order = Boolean.compare(other.isRetraction(otherRow), isRetraction(row));
    }
    return order != 0 ? order : file.name().compareTo(other.file.name());
  }

  private long sequence(int row) {
    return sequenceNumbers == null ? file.maxSequence() : sequenceNumbers.get(row);
  }

  /**
   * How a chunk's file ranks against others.
   *
   * @param name settles the full ties that Paimon's concurrent writers leave, alike in every query
   */
  public record FileAge(long maxSequence, String name) {}
}
