package io.millrace.core.format.parquet;

import io.millrace.core.value.vector.Vector;

/** Reads a column, or a part of one, at chosen top-level rows. */
interface ColumnReader {
  /** Fills an empty vector with what this node holds in the rows {@code rows[0..count)}. */
  void read(int[] rows, int count, Vector out);

  /** The levels of some leaf beneath this node in the last read. Not for a top-level leaf. */
  Levels levels();
}
