package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The newest runs of one bucket of a key table, which a compaction makes into one.
 *
 * @param files those of the picked runs
 * @param outputLevel above 0, and below every level of {@code older}
 * @param older the files of the runs that are left out
 */
record Pick(Bucket bucket, List<DataFile> files, int outputLevel, List<DataFile> older) {
  List<DataFile> allFiles() {
    return Stream.concat(files.stream(), older.stream()).toList();
  }

  /**
   * The picked files' sections, grouped into the neighbours that may be written as one series of
   * files. A section that stays is a stretch of its own, since its two sides cannot be joined.
   */
  static List<List<List<DataFile>>> stretches(
      List<List<DataFile>> sections, Predicate<List<DataFile>> stays) {
    List<List<List<DataFile>>> stretches = new ArrayList<>();
    boolean previousStays = true;
    for (List<DataFile> section : sections) {
      boolean thisStays = stays.test(section);
      if (thisStays || previousStays) {
        stretches.add(new ArrayList<>());
      }
      stretches.get(stretches.size() - 1).add(section);
      previousStays = thisStays;
    }
    return stretches;
  }

  long bytes() {
    return SortedRun.bytesOf(files);
  }
}
