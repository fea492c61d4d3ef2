package io.millrace.core.write;

import io.millrace.core.metadata.BinaryRow;
import java.io.Serializable;
import java.util.OptionalInt;

/**
 * The dynamic buckets in which a task puts its rows. The commit moves those that belong elsewhere.
 */
public interface BucketGuess extends Serializable {
  /** The bucket of all keys of a partition, if their hashes make no difference. */
  OptionalInt soleBucket(BinaryRow partition);

  /** Replaces each of the first {@code count} hashes, which are in any order, by its bucket. */
  void assign(BinaryRow partition, int[] hashes, int count);
}
