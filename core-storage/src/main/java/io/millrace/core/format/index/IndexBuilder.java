package io.millrace.core.format.index;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.vector.FlatVector;

/** Builds one index from the values of one column, in the order of the file's rows. */
interface IndexBuilder {
  /** Why indexes are refused that do not fit an array. */
  String TOO_LARGE =
      "Cannot write the indexes of a data file: they exceed 2 GB. Index fewer columns, or lower"
          + " 'target-file-size'.";

  void add(FlatVector values, int count);

  /** The heap that the rows so far have made it take. */
  long retainedBytes();

  /** The index's payload. The builder is of no use afterwards. */
  ByteSink finish();
}
