package io.millrace.core.format.file;

import io.millrace.core.value.vector.Vector;

/** Reads some columns of a file, moving only forwards. */
public interface ColumnCursor {
  /**
   * Replaces the content of {@code out}, a vector for each column, by the values at {@code
   * rows[0..count)}. The rows ascend strictly, also from one call to the next. The vectors may
   * borrow the cursor's buffers, and so stay valid until the next call.
   */
  void read(int[] rows, int count, Vector[] out);
}
