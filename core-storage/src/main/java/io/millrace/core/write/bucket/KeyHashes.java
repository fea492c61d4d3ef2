package io.millrace.core.write.bucket;

import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;

/**
 * The distinct hashes of some of a write's keys, each with its bucket once that is known. Indexes
 * are streamed past this table, so memory follows the write and not the partition.
 */
final class KeyHashes {
  static final int NONE = -1;

  // A slot is zero, or: the hash in the high half, two flags, and the bucket plus one.
  private static final long USED = 1L << 31;
  private static final long INDEXED = 1L << 30;
  private static final long BUCKET = INDEXED - 1;
  private static final int MIN_SLOTS = 1 << 12;
  private static final int FILTER_BITS_PER_SLOT = 8;

  private long[] slots;
  // Most of an index's hashes are not here. One bit, likely to be in the cache, tells so.
  private long[] filter;
  private int size;
  private int unindexed;

  KeyHashes(long expectedSize) {
    long wanted = Math.min(TaskLimits.HASHES_PER_PASS, expectedSize) * 2;
    slots = new long[(int) Math.max(MIN_SLOTS, Long.highestOneBit(wanted) * 2)];
    filter = new long[slots.length * FILTER_BITS_PER_SLOT / Long.SIZE];
  }

  /** Adds a hash, unless it is here, with a bucket or {@link #NONE}. */
  void add(int hash, int bucket) {
    int at = slotOf(hash);
    if (slots[at] == 0) {
      put(at, (long) hash << Integer.SIZE | USED | (bucket + 1));
      unindexed++;
      if (++size > slots.length / 2) {
        grow();
      }
    }
  }

  /**
   * Notes that a bucket's index has these hashes.
   *
   * @return false if one of them had been given another bucket
   */
  boolean markIndexed(int[] hashes, int count, int bucket) {
    boolean agrees = true;
    int mask = filter.length - 1;
    for (int i = 0; i < count; i++) {
      int hash = hashes[i];
      if ((filter[hash >>> 6 & mask] & 1L << hash) != 0) {
        int at = slotOf(hash);
        long slot = slots[at];
        if (slot != 0 && (slot & INDEXED) == 0) {
          agrees &= bucket(slot) == NONE || bucket(slot) == bucket;
          slots[at] = (slot & ~BUCKET) | INDEXED | (bucket + 1);
          unindexed--;
        }
      }
    }
    return agrees;
  }

  boolean areAllIndexed() {
    return unindexed == 0;
  }

  /** Gives a bucket to each hash that has none. */
  void assign(IntUnaryOperator bucketOfHash) {
    for (int at = 0; at < slots.length; at++) {
      if (slots[at] != 0 && bucket(slots[at]) == NONE) {
        slots[at] |= bucketOfHash.applyAsInt(hash(slots[at])) + 1;
      }
    }
  }

  int bucketOf(int hash) {
    return bucket(slots[slotOf(hash)]);
  }

  boolean areAllIn(int bucket) {
    return Arrays.stream(slots).allMatch(slot -> slot == 0 || bucket(slot) == bucket);
  }

  /** For each bucket, the hashes that it has been given and its index lacks. */
  Map<Integer, int[]> unindexedByBucket() {
    int[] counts = new int[1];
    for (long slot : slots) {
      if (isUnindexed(slot)) {
        if (bucket(slot) >= counts.length) {
          counts = Arrays.copyOf(counts, 2 * bucket(slot));
        }
        counts[bucket(slot)]++;
      }
    }
    int[][] hashes = new int[counts.length][];
    Map<Integer, int[]> result = new TreeMap<>();
    for (int bucket = 0; bucket < counts.length; bucket++) {
      if (counts[bucket] > 0) {
        hashes[bucket] = new int[counts[bucket]];
        result.put(bucket, hashes[bucket]);
      }
    }
    for (long slot : slots) {
      if (isUnindexed(slot)) {
        hashes[bucket(slot)][--counts[bucket(slot)]] = hash(slot);
      }
    }
    return result;
  }

  private static boolean isUnindexed(long slot) {
    return (slot & (USED | INDEXED)) == USED;
  }

  private static int hash(long slot) {
    return (int) (slot >>> Integer.SIZE);
  }

  private static int bucket(long slot) {
    return (int) (slot & BUCKET) - 1;
  }

  private int slotOf(int hash) {
    int mask = slots.length - 1;
    int at = hash & mask;
    while (slots[at] != 0 && hash(slots[at]) != hash) {
      at = (at + 1) & mask;
    }
    return at;
  }

  private void put(int at, long slot) {
    slots[at] = slot;
    filter[hash(slot) >>> 6 & (filter.length - 1)] |= 1L << hash(slot);
  }

  private void grow() {
    long[] old = slots;
    slots = new long[2 * old.length];
    filter = new long[2 * filter.length];
    for (long slot : old) {
      if (slot != 0) {
        put(slotOf(hash(slot)), slot);
      }
    }
  }
}
