package io.millrace.core.scan.merge;

import io.millrace.core.value.RowKind;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a merge needs to know of some consecutive records of one file.
 *
 * @param sequenceNumbers null if the greatest of the file orders every record correctly
 * @param kinds null if every record is an insert
 */
public record Chunk(
    int size,
    List<Vector> keys,
    List<FlatVector> sequenceFields,
    @Nullable LongVector sequenceNumbers,
    @Nullable LongVector kinds,
    FileAge file) {

  /** The code of a record's {@link RowKind}. */
  public int kind(int row) {
    return kinds == null ? RowKind.INSERT.code() : (int) kinds.get(row);
  }

  public boolean isRetraction(int row) {
    return kinds != null && RowKind.isRetraction(kinds.get(row));
  }

  long sequenceNumber(int row) {
    return sequenceNumbers == null ? file.maxSequence() : sequenceNumbers.get(row);
  }

  /**
   * How a chunk's file ranks against others.
   *
   * @param complete whether its records already include those of the higher levels
   * @param name settles the full ties that Paimon's concurrent writers leave, alike in every query
   */
  public record FileAge(long maxSequence, int level, boolean complete, String name) {
    public static final FileAge NONE = new FileAge(0, 0, false, "");
  }
}
