package io.millrace.core.write.moving;

import io.millrace.core.options.DynamicBucketOptions;
import io.millrace.core.options.Options;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Chooses the buckets of one partition's new keys. Of {@code n} lanes, the {@code i}th fills the
 * buckets {@code i}, {@code i + n} and so on.
 */
final class Vacancies {
  private final long[] sizes;
  private final long total;
  private final long target;
  private final int maxBuckets;
  // For each lane, the bucket that it is filling, and how many new keys it has taken once that is
  // full.
  private final int[] filling;
  private final long[] ends;
  private long taken;

  /**
   * Begins after the keys that other tasks place.
   *
   * @param sizes the keys that each bucket has
   */
  Vacancies(Options options, long[] sizes, long takenByOthers) {
    int max = options.get(DynamicBucketOptions.MAX_BUCKETS);
    this.sizes = sizes;
    total = LongStream.of(sizes).sum();
    target = Math.max(1, options.get(DynamicBucketOptions.TARGET_KEYS));
    maxBuckets =
        max > 0
            ? Math.min(max, DynamicBucketOptions.BUCKET_LIMIT)
            : DynamicBucketOptions.BUCKET_LIMIT;
    filling =
        IntStream.range(
                0,
                Math.min(maxBuckets, options.find(DynamicBucketOptions.INITIAL_BUCKETS).orElse(1)))
            .toArray();
    ends = IntStream.of(filling).mapToLong(this::roomIn).toArray();
    taken = takenByOthers;
  }

  int next() {
    long turn = total + taken;
    int lane = Math.floorMod(turn, filling.length);
    long place = taken++ / filling.length;
    while (filling[lane] < maxBuckets && place >= ends[lane]) {
      filling[lane] += filling.length;
      ends[lane] += roomIn(filling[lane]);
    }
    return filling[lane] < maxBuckets ? filling[lane] : Math.floorMod(turn, maxBuckets);
  }

  long taken() {
    return taken;
  }

  private long roomIn(int bucket) {
    return Math.max(0, target - (bucket < sizes.length ? Math.max(0, sizes[bucket]) : 0));
  }
}
