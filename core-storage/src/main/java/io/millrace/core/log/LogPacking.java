package io.millrace.core.log;

import io.millrace.core.maintenance.compact.Compacted;
import io.millrace.core.maintenance.compact.CompactionInput;
import io.millrace.core.maintenance.compact.Packing;
import io.millrace.core.maintenance.compact.SortedRun;
import io.millrace.core.maintenance.compact.Strategy;
import io.millrace.core.maintenance.compact.Work;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.write.FileSizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Plans the packing of one bucket of a log table. Only neighbours in the order of offsets are
 * joined, and only those of one {@link LogWindow}.
 */
final class LogPacking {
  /** The most that a write rewrites in one bucket, whatever the segment size. */
  private static final long MAX_BYTES_PER_WRITE = 256L << 20;

  /** A write leaves longer files alone, so that a load is not written twice. */
  private static final long MAX_TINY_BYTES = 32L << 20;

  private static final long MAX_ROWS = 1L << 30;

  private final CompactionInput input;
  private final Bucket bucket;
  private final Strategy strategy;
  private final Packing rules;
  private final LogWindow window;
  private final long maxBytes;

  LogPacking(CompactionInput input, Bucket bucket, Strategy strategy) {
    this.input = input;
    this.bucket = bucket;
    this.strategy = strategy;
    rules = new Packing(input, bucket, strategy);
    window = LogWindow.of(input.options());
    long segment = FileSizes.ofData(input.target());
    maxBytes = strategy == Strategy.AFTER_WRITE ? Math.min(segment, MAX_BYTES_PER_WRITE) : segment;
  }

  /** The files with the {@code untouchable} names are neither rewritten nor joined across. */
  List<Work> plan(List<DataFile> files, Set<String> untouchable) {
    List<List<DataFile>> segments = segments(files, untouchable);
    List<List<DataFile>> groups = new ArrayList<>();
    for (int i = 0; i < segments.size(); i++) {
      // Only the last can still grow, so each of the others is packed once and for all.
      boolean isOpen = i == segments.size() - 1 && strategy != Strategy.FULL;
      groups.addAll(isOpen ? rules.balanced(segments.get(i)) : List.of(segments.get(i)));
    }
    List<Work> plan = new ArrayList<>();
    long budget = strategy == Strategy.AFTER_WRITE ? MAX_BYTES_PER_WRITE : Long.MAX_VALUE;
    for (List<DataFile> group : rules.withLoneRewrites(groups, files)) {
      long bytes = SortedRun.bytesOf(group);
      if (bytes <= budget
          && !untouchable.contains(group.get(0).name())
          && (group.size() > 1 || rules.mustBeRewritten(group.get(0)))) {
        plan.add(work(group));
        budget -= bytes;
      }
    }
    return plan;
  }

  /** Cuts the bucket into the stretches that may each become one file. */
  private List<List<DataFile>> segments(List<DataFile> files, Set<String> untouchable) {
    List<List<DataFile>> segments = new ArrayList<>();
    DataFile previous = null;
    long bytes = 0;
    long rows = 0;
    for (DataFile file :
        files.stream()
            .sorted(Comparator.comparingLong(each -> each.keys().minSequence()))
            .toList()) {
      bytes += file.length();
      rows += file.rowCount();
      if (previous == null
          || untouchable.contains(file.name())
          || !mayJoin(previous, file)
          || bytes > maxBytes
          || rows > MAX_ROWS) {
        segments.add(new ArrayList<>());
        bytes = file.length();
        rows = file.rowCount();
      }
      segments.get(segments.size() - 1).add(file);
      previous = untouchable.contains(file.name()) ? null : file;
    }
    return segments;
  }

  private boolean mayJoin(DataFile earlier, DataFile later) {
    return isSmall(earlier) && isSmall(later) && window.holdsBoth(earlier, later);
  }

  private boolean isSmall(DataFile file) {
    return input.isSmall(file.length())
        && (strategy != Strategy.AFTER_WRITE
            || (file.length() < MAX_TINY_BYTES && !input.hasTargetRows(file)));
  }

  private Work work(List<DataFile> files) {
    LogRewrite rewrite =
        new LogRewrite(
            input.target(), bucket, List.copyOf(files), input.vectors().restrictTo(files));

    return Work.replacing(bucket, files, () -> Compacted.adding(rewrite.call()));
  }
}
