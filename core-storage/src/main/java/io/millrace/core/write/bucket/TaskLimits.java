package io.millrace.core.write.bucket;

import io.millrace.core.metadata.ManifestEntry;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * How much of a write one task takes on at a time.
 *
 * @param hashes the hashes that it holds in memory
 * @param bytes the length of the files that it deals out to buckets
 */
record TaskLimits(long hashes, long bytes) implements Serializable {
  /**
   * These take 64 MB while they are sorted and looked up, and fill two buckets of the usual size.
   */
  static final long HASHES_PER_PASS = 3_900_000;

  static final TaskLimits USUAL = new TaskLimits(HASHES_PER_PASS, 128L << 20);

  static long rowCount(List<ManifestEntry> files) {
    return files.stream().mapToLong(entry -> entry.file().rowCount()).sum();
  }

  static long length(List<ManifestEntry> files) {
    return files.stream().mapToLong(entry -> entry.file().length()).sum();
  }

  static int partsOf(long amount, long limit) {
    return (int) Math.min(Integer.MAX_VALUE, Math.max(0, amount - 1) / limit + 1);
  }

  /** The number of tasks that dealing out so much takes. */
  int tasksFor(long rows, long length) {
    return Math.max(partsOf(rows, hashes), partsOf(length, bytes));
  }

  /** The items in order, in groups whose files one task can take on, as far as items allow. */
  <T> List<List<T>> group(List<T> items, ToLongFunction<T> rowsOf, ToLongFunction<T> lengthOf) {
    List<List<T>> groups = new ArrayList<>();
    long rows = 0;
    long length = 0;
    for (T item : items) {
      rows += rowsOf.applyAsLong(item);
      length += lengthOf.applyAsLong(item);
      if (groups.isEmpty() || rows > hashes || length > bytes) {
        groups.add(new ArrayList<>());
        rows = rowsOf.applyAsLong(item);
        length = lengthOf.applyAsLong(item);
      }
      groups.get(groups.size() - 1).add(item);
    }
    return groups;
  }
}
