package io.millrace.core.write.bucket;

import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.options.DynamicBucketOptions;
import io.millrace.core.options.Options;
import java.util.Collection;
import java.util.stream.IntStream;

/**
 * Chooses buckets for a partition's new hashes. The hashes are divided into <em>lanes</em>, and of
 * {@code n} lanes the {@code i}th fills the buckets {@code i}, {@code i + n} and so on, one after
 * another. Tasks with different lanes therefore never add to the same index.
 */
final class Allocator {
  private final long targetKeys;
  private final int maxBuckets;
  private final int lanes;
  private final long[] sizes;
  // For each lane, the bucket that it is filling and how many more hashes that takes.
  private final int[] filling;
  private final long[] room;

  Allocator(Options options, int lanes, Collection<IndexEntry> indexes) {
    this.targetKeys = targetKeys(options);
    this.maxBuckets = maxBuckets(options);
    this.lanes = lanes;
    this.sizes = new long[maxBuckets];
    this.filling = IntStream.range(0, lanes).toArray();
    this.room = new long[lanes];
    indexes.stream()
        .filter(index -> index.bucket() < maxBuckets)
        .forEach(index -> sizes[index.bucket()] = index.count());
  }

  /** The lanes for a write that {@code tasks} tasks could share, but not more than it can fill. */
  static int lanes(Options options, long rowCount, int tasks) {
    int worthwhile = Math.min(tasks, TaskLimits.partsOf(rowCount, targetKeys(options)));
    int initial = options.find(DynamicBucketOptions.INITIAL_BUCKETS).orElse(1);
    return Math.min(maxBuckets(options), Math.max(initial, worthwhile));
  }

  int next(int hash) {
    int lane = HashRange.partOf(hash, lanes);
    if (room[lane] == 0) {
      advance(lane);
    }
    room[lane]--;
    sizes[filling[lane]]++;
    return filling[lane];
  }

  private void advance(int lane) {
    for (int bucket = filling[lane]; bucket < maxBuckets; bucket += lanes) {
      if (sizes[bucket] < targetKeys) {
        filling[lane] = bucket;
        room[lane] = targetKeys - sizes[bucket];
        return;
      }
    }
    // All are full. The smallest takes a good many, so that a small write changes one index.
    int smallest = lane;
    for (int bucket = lane; bucket < maxBuckets; bucket += lanes) {
      smallest = sizes[bucket] < sizes[smallest] ? bucket : smallest;
    }
    filling[lane] = smallest;
    room[lane] = sizes[smallest] / 8 + 1;
  }

  private static long targetKeys(Options options) {
    return Math.max(1, options.get(DynamicBucketOptions.TARGET_KEYS));
  }

  private static int maxBuckets(Options options) {
    int max = options.get(DynamicBucketOptions.MAX_BUCKETS);
    return max > 0
        ? Math.min(max, DynamicBucketOptions.BUCKET_LIMIT)
        : DynamicBucketOptions.BUCKET_LIMIT;
  }
}
