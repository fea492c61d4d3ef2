package io.millrace.core.write.bucket;

import io.millrace.core.format.hash.HashIndexes;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.store.TableStore;
import java.util.Arrays;
import java.util.Collection;

/** The buckets of some hashes, which were looked up together. */
final class HashBuckets {
  private static final int HASHES_PER_SLOT = 4;

  private final int[] hashes;
  private final int[] buckets;

  // Where the hashes of each of many equal ranges begin, which spares most of a binary search.
  private final int[] starts;
  private final long width;

  /** For a set of hashes. */
  HashBuckets(TableStore target, int[] hashes, Collection<IndexEntry> indexes) {
    this.hashes = hashes;
    buckets = target.hashIndexes().locate(hashes, indexes);
    starts = new int[hashes.length / HASHES_PER_SLOT + 2];
    width =
        hashes.length == 0
            ? 1
            : ((long) hashes[hashes.length - 1] - hashes[0]) / (starts.length - 1) + 1;
    for (int hash : hashes) {
      starts[slotOf(hash) + 1]++;
    }
    for (int slot = 1; slot < starts.length; slot++) {
      starts[slot] += starts[slot - 1];
    }
  }

  /** The bucket whose index has one of the hashes, or else the one that it is allocated. */
  int bucketOf(int hash, Allocation allocation) {
    int slot = slotOf(hash);
    int bucket = buckets[Arrays.binarySearch(hashes, starts[slot], starts[slot + 1], hash)];
    return bucket == HashIndexes.NONE ? allocation.bucketOf(hash) : bucket;
  }

  boolean areAllIn(int bucket) {
    return Arrays.stream(buckets).allMatch(each -> each == bucket);
  }

  private int slotOf(int hash) {
    return (int) (((long) hash - hashes[0]) / width);
  }
}
