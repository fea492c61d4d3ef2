package io.millrace.core.write.bucket;

import io.millrace.core.format.hash.HashIndexes;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.options.DynamicBucketOptions;
import io.millrace.core.options.Options;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.PriorityQueue;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** Chooses buckets for a partition's new hashes: as few as have room for them. */
final class Allocator {
  private static final long ALL_HASHES = 1L << Integer.SIZE;

  /** The rows of fewer new keys than this cost next to nothing to write again. */
  private static final int FEW_KEYS = 256;

  private static final double MAX_NARROW_SPREAD = 0.75;

  private final Map<Integer, IndexEntry> indexes;
  private final long targetKeys;
  private final int maxBuckets;
  private final int initialBuckets;

  /** {@code indexes} are the partition's, by bucket. */
  Allocator(Options options, Map<Integer, IndexEntry> indexes) {
    int max = options.get(DynamicBucketOptions.MAX_BUCKETS);
    int limit = DynamicBucketOptions.BUCKET_LIMIT;
    this.indexes = indexes;
    targetKeys = Math.min(ALL_HASHES, Math.max(1, options.get(DynamicBucketOptions.TARGET_KEYS)));
    maxBuckets = max > 0 ? Math.min(max, limit) : limit;
    initialBuckets = options.find(DynamicBucketOptions.INITIAL_BUCKETS).orElse(1);
  }

  /** For hashes that are not known yet. The buckets fill evenly. */
  Allocation forAbout(long count) {
    return Allocation.of(
        weights(Math.min(ALL_HASHES, Math.max(1, count)), true),
        ALL_HASHES,
        position -> (int) (Integer.MIN_VALUE + position));
  }

  /** For a set of at least one hash. The buckets fill one after another. */
  Allocation forExactly(int[] hashes) {
    return Allocation.of(
        weights(hashes.length, initialBuckets > 1), hashes.length, at -> hashes[(int) at]);
  }

  /** The most hashes that a bucket should have after a write of so many rows. */
  long limit(long rows) {
    long share = (indexes.values().stream().mapToLong(IndexEntry::count).sum() + rows) / maxBuckets;
    return share < targetKeys ? targetKeys : share + share / 8 + 1;
  }

  /** Whether rows that are in a bucket already had better be written again, to keep its limit. */
  static boolean overfills(long size, long gains, long limit) {
    return gains > 0 && size + gains > (gains < FEW_KEYS ? limit : limit + limit / 2);
  }

  /** Whether so many new hashes are far too few for these buckets. */
  boolean underfills(Collection<Integer> buckets, long gains) {
    long opened = buckets.stream().filter(bucket -> !indexes.containsKey(bucket)).count();
    return opened > initialBuckets && gains < opened * targetKeys / 4;
  }

  private Map<Integer, Long> weights(long count, boolean isEven) {
    Map<Integer, Long> weights = new LinkedHashMap<>();
    long room = 0;
    PrimitiveIterator.OfInt buckets = withRoom().iterator();
    while ((room < count || weights.size() < initialBuckets) && buckets.hasNext()) {
      int bucket = buckets.nextInt();
      long free = targetKeys - size(bucket);
      weights.put(bucket, isEven ? free : Math.min(free, count - room));
      room += free;
    }
    if (room < count) {
      overfill(weights, count - room);
    }
    return weights;
  }

  /** The smallest bucket takes a good many at a time, so that a small write changes one index. */
  private void overfill(Map<Integer, Long> weights, long count) {
    ToLongFunction<Integer> size = bucket -> size(bucket) + weights.getOrDefault(bucket, 0L);
    PriorityQueue<Integer> smallest =
        new PriorityQueue<>(
            Comparator.comparingLong(size).thenComparing(Comparator.naturalOrder()));
    IntStream.range(0, maxBuckets).forEach(smallest::add);
    for (long left = count; left > 0; ) {
      int bucket = smallest.remove();
      long taken = Math.min(left, size.applyAsLong(bucket) / 8 + 1);
      weights.merge(bucket, taken, Long::sum);
      left -= taken;
      smallest.add(bucket);
    }
  }

  private IntStream withRoom() {
    List<IndexEntry> partlyFilled =
        indexes.values().stream()
            .filter(index -> index.bucket() < maxBuckets && index.count() < targetKeys)
            .toList();
    return IntStream.concat(
        IntStream.concat(
            partlyFilled.stream().filter(index -> !isSpared(index)).mapToInt(IndexEntry::bucket),
            IntStream.range(0, maxBuckets).filter(bucket -> !indexes.containsKey(bucket))),
        partlyFilled.stream().filter(this::isSpared).mapToInt(IndexEntry::bucket));
  }

  /** A search skips an index with a narrow range of hashes, until other hashes widen it. */
  private boolean isSpared(IndexEntry index) {
    return initialBuckets == 1
        && index.count() >= targetKeys / 2
        && HashIndexes.spread(index) < MAX_NARROW_SPREAD;
  }

  private long size(int bucket) {
    IndexEntry index = indexes.get(bucket);
    return index == null ? 0 : index.count();
  }
}
