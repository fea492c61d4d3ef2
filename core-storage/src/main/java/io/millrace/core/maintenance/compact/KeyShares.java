package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.SectionCutter;
import io.millrace.core.write.FileSizes;
import java.util.ArrayList;
import java.util.List;

/**
 * Divides the rewrite of consecutive sections among tasks, each of which gets one range of keys.
 */
final class KeyShares {
  private static final int MAX_FILES_PER_TASK = 8;

  // To keep cores busy, a rewrite may leave this many files, down to that part of the target.
  private static final int MAX_SMALL_FILES = 8;
  private static final int SMALLEST_FILE_DIVISOR = 16;

  private KeyShares() {}

  /**
   * For each task, its sections or pieces of them; all in key order.
   *
   * @param sections as {@link Sections#of} gives them
   * @param parallelism the cores that this work may count on
   */
  static List<List<Section>> of(
      CompactionInput input, Bucket bucket, List<List<DataFile>> sections, int parallelism) {
    long total = sections.stream().mapToLong(SortedRun::bytesOf).sum();
    int count = taskCount(total, FileSizes.ofData(input.target()), parallelism);
    SectionCutter cutter = new SectionCutter(input.target().schema());
    List<List<Section>> shares = new ArrayList<>();
    List<Section> share = new ArrayList<>();
    long start = 0;
    int nextShare = 1;
    for (List<DataFile> files : sections) {
      long bytes = SortedRun.bytesOf(files);
      List<Double> fractions = new ArrayList<>();
      boolean endsShare = false;
      for (; nextShare < count && total * nextShare / count <= start + bytes; nextShare++) {
        long offset = total * nextShare / count - start;
        // A cut close to the end of a section is not worth opening its files twice.
        if (bytes - offset <= total / count / SMALLEST_FILE_DIVISOR) {
          endsShare = true;
        } else {
          fractions.add((double) offset / bytes);
        }
      }
      for (Section piece : cutter.cut(input.section(bucket, files), fractions)) {
        share.add(piece);
        if (piece.to() != null || endsShare) {
          shares.add(share);
          share = new ArrayList<>();
        }
      }
      start += bytes;
    }
    if (!share.isEmpty()) {
      shares.add(share);
    }
    return shares;
  }

  static int taskCount(long bytes, long fileSize, int parallelism) {
    long files = bytes / fileSize;
    long useful =
        Math.max(files, Math.min(MAX_SMALL_FILES, bytes * SMALLEST_FILE_DIVISOR / fileSize));
    return Math.toIntExact(Math.max(files / MAX_FILES_PER_TASK + 1, Math.min(parallelism, useful)));
  }
}
