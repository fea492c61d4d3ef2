package io.millrace.core.write.bucket;

import io.millrace.core.format.hash.HashIndexes;
import io.millrace.core.format.hash.Hashes;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.store.TableStore;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task that compares the keys of one bucket's new files with the indexes, and adds the hashes
 * that none has to that bucket's.
 *
 * @param indexes the partition's, by bucket
 * @param limit the hashes that the bucket should not exceed; null if it keeps its rows regardless
 */
record Survey(
    TableStore target,
    TaskLimits limits,
    List<ManifestEntry> files,
    Map<Integer, IndexEntry> indexes,
    @Nullable Long limit)
    implements TaskRunner.Task<Survey.Result> {

  @Override
  public Result call() {
    Bucket bucket = files.get(0).bucket();
    int number = bucket.number();
    IndexEntry own = indexes.get(number);
    List<IndexEntry> ownFirst =
        Stream.concat(
                Stream.ofNullable(own),
                indexes.values().stream().filter(each -> each.bucket() != number))
            .toList();
    long capacity = Math.min(TaskLimits.rowCount(files), limits.hashes());
    HashIndexes hashIndexes = target.hashIndexes();
    List<IndexEntry> written = new ArrayList<>();
    Gains gains = Gains.NONE;
    boolean hasStrays = false;
    try {
      for (int pass = 0, passes = 1; pass < passes; pass++) {
        HashSample sample =
            pass == 0 ? HashSample.first(capacity) : HashSample.of(pass, passes, capacity);
        int[] hashes = new KeyHasher(target).collect(Sections.eachAlone(target, files), sample);
        passes = sample.parts();
        int[] buckets = hashIndexes.locate(hashes, ownFirst);
        int[] fresh = Hashes.select(hashes, i -> buckets[i] == HashIndexes.NONE);
        hasStrays |=
            Arrays.stream(buckets).anyMatch(each -> each != number && each != HashIndexes.NONE);
        gains = gains.with(fresh);
        if (pass == 0 && limit != null) {
          // The first part stands for all, so that no more passes are spent on rows that must move.
          long expected = gains.count * passes;
          if ((hasStrays && passes > 1)
              || Allocator.overfills(own == null ? 0 : own.count(), expected, limit)) {
            return new Result(
                number,
                new Gains(expected, gains.min, gains.max),
                hasStrays || passes > 1,
                true,
                null,
                passes > 1
                    ? null
                    : new Allocator(target.schema().options(), indexes).forExactly(fresh));
          }
        }
        if (fresh.length > 0) {
          IndexEntry last = written.isEmpty() ? own : written.get(written.size() - 1);
          written.add(hashIndexes.write(bucket.partition(), number, last, fresh, new int[0]));
        }
      }
      IndexEntry index = written.isEmpty() ? null : written.remove(written.size() - 1);
      return new Result(number, gains, hasStrays, false, index, null);
    } finally {
      written.forEach(index -> target.discard(target.paths().indexFile(index)));
    }
  }

  /** The hashes that no index has. */
  record Gains(long count, int min, int max) implements Serializable {
    static final Gains NONE = new Gains(0, Integer.MAX_VALUE, Integer.MIN_VALUE);

    Gains with(int[] set) {
      return set.length == 0
          ? this
          : new Gains(
              count + set.length, Math.min(min, set[0]), Math.max(max, set[set.length - 1]));
    }
  }

  /**
   * What the task found.
   *
   * @param hasStrays whether some of the rows may belong to another bucket's index
   * @param isRefused whether the rows must be dealt out anew; the gains are then an estimate
   * @param index the bucket's next, if one was written
   * @param allocation buckets for just these gains, if they are refused and known exactly
   */
  record Result(
      int bucket,
      Gains gains,
      boolean hasStrays,
      boolean isRefused,
      @Nullable IndexEntry index,
      @Nullable Allocation allocation)
      implements Serializable {}
}
