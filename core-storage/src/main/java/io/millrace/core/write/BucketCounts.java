package io.millrace.core.write;

import io.millrace.core.metadata.BinaryRow;
import java.io.Serializable;
import java.util.Map;

/**
 * How many buckets each partition has. One that holds files keeps the count that they were written
 * with, so that a key never gets a second bucket.
 *
 * @param usual the table's {@code bucket}, which holds for every partition but the exceptions
 */
public record BucketCounts(int usual, Map<BinaryRow, Integer> exceptions) implements Serializable {
  public BucketCounts {
    exceptions = Map.copyOf(exceptions);
  }

  int of(BinaryRow partition) {
    return exceptions.getOrDefault(partition, usual);
  }
}
