package io.millrace.core.format.index;

import io.millrace.core.value.vector.FlatVector;

/** Builds one index from the values of one column, in the order of the file's rows. */
interface IndexBuilder {
  void add(FlatVector values, int count);

  /** The heap that the rows so far have made it take. */
  long retainedBytes();

  /** The index's payload. The builder is of no use afterwards. */
  IndexOutput finish();
}
