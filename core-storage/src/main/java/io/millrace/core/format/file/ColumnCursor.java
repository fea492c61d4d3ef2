package io.millrace.core.format.file;

import io.millrace.core.value.vector.Vector;

/** Reads some columns of a file, moving only forwards. */
public interface ColumnCursor extends RowWeights {
  /**
   * Replaces the content of {@code out}, a vector for each column, by the values at {@code
   * rows[0..count)}. The rows ascend strictly, also from one call to the next. The vectors may
   * borrow the cursor's buffers, and so stay valid until the next call.
   */
  void read(int[] rows, int count, Vector[] out);

  @Override
  default double bytesAt(int[] rows, int count) {
    return 0;
  }

  /** A cursor that reads as {@code reader} does, and whose rows weigh what {@code weights} say. */
  static ColumnCursor of(ColumnCursor reader, RowWeights weights) {
    return new ColumnCursor() {
      @Override
      public void read(int[] rows, int count, Vector[] out) {
        reader.read(rows, count, out);
      }

      @Override
      public double bytesAt(int[] rows, int count) {
        return weights.bytesAt(rows, count);
      }
    };
  }
}
