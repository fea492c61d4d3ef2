package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Universal compaction: chooses how many of a bucket's newest runs become one. */
final class RunPicker {
  private final Options options;
  private final Bucket bucket;
  private final List<SortedRun> runs;
  private final int topLevel;

  /** For a bucket with at least one file. */
  RunPicker(Options options, Bucket bucket, List<DataFile> files) {
    this.options = options;
    this.bucket = bucket;
    runs = SortedRun.of(files);
    topLevel = Math.max(CompactionOptions.topLevel(options), oldest().level());
  }

  /**
   * {@code mayLeaveOut} tells whether the files of the newer runs can be merged without the older.
   */
  Optional<Pick> pick(Strategy strategy, BiPredicate<List<DataFile>, List<DataFile>> mayLeaveOut) {
    int count = strategy == Strategy.FULL ? runs.size() : dueRuns();
    if (count == 0) {
      return Optional.empty();
    }
    // The output needs a level above 0 that no run left out is on.
    while (count < runs.size() && runs.get(count).level() <= 1) {
      count++;
    }
    if (count < runs.size()
        && !mayLeaveOut.test(
            SortedRun.filesOf(runs.subList(0, count)),
            SortedRun.filesOf(runs.subList(count, runs.size())))) {
      count = runs.size();
    }
    return Optional.of(
        new Pick(
            bucket,
            SortedRun.filesOf(runs.subList(0, count)),
            count == runs.size() ? topLevel : runs.get(count).level() - 1,
            SortedRun.filesOf(runs.subList(count, runs.size()))));
  }

  private int dueRuns() {
    if (runs.size() > 1 && isFullCompactionDue()) {
      return runs.size();
    }
    int trigger = options.get(CompactionOptions.TRIGGER);
    if (runs.size() >= trigger) {
      double newerPercent = 100.0 * (bytes(runs.size()) - oldest().bytes());
      if (newerPercent
          > (double) options.get(CompactionOptions.MAX_AMPLIFICATION) * oldest().bytes()) {
        return runs.size();
      }
      int similar = withSimilar(1);
      if (similar > 1) {
        return similar;
      } else if (runs.size() > trigger) {
        return withSimilar(runs.size() - trigger + 1);
      }
    }
    int unsorted = (int) runs.stream().filter(run -> run.level() == 0).count();
    return unsorted > 0 && MergeOptions.needsLookup(options) ? withSimilar(unsorted) : 0;
  }

  /** Adds each next run that is hardly larger than all before it. */
  private int withSimilar(int first) {
    double allowance = 1 + options.get(CompactionOptions.SIZE_RATIO) / 100.0;
    int count = first;
    for (long taken = bytes(first);
        count < runs.size() && runs.get(count).bytes() <= taken * allowance;
        count++) {
      taken += runs.get(count).bytes();
    }
    return count;
  }

  private boolean isFullCompactionDue() {
    List<DataFile> top = oldest().level() == topLevel ? oldest().files() : List.of();
    long total = bytes(runs.size());
    long below = total - SortedRun.bytesOf(top);
    return options.find(CompactionOptions.TOTAL_SIZE_THRESHOLD).filter(n -> total < n).isPresent()
        || options
            .find(CompactionOptions.INCREMENTAL_SIZE_THRESHOLD)
            .filter(n -> below > n)
            .isPresent()
        || options
            .find(CompactionOptions.OPTIMIZATION_INTERVAL)
            .filter(interval -> FileAges.allReach(top, interval))
            .isPresent();
  }

  private SortedRun oldest() {
    return runs.get(runs.size() - 1);
  }

  private long bytes(int newestRuns) {
    return runs.stream().limit(newestRuns).mapToLong(SortedRun::bytes).sum();
  }
}
