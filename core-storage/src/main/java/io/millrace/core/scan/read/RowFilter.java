package io.millrace.core.scan.read;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.RowChunks;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.BatchFilter;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows of one file that match a filter, by decoding only the columns that it tests. */
final class RowFilter {
  private static final int BATCH_ROWS = 4096;
  private static final int MAX_BATCHES_UNTESTED = 64;

  private RowFilter() {}

  /** Exactly those of {@code rows} that match. */
  static RoaringBitmap matching(TableFile file, Predicate filter, RoaringBitmap rows) {
    return evaluate(file, filter, rows, 0);
  }

  /**
   * Those of {@code rows} that may match. Where most rows pass, testing them here costs more than
   * it saves, so ever longer stretches are let through untested.
   */
  static RoaringBitmap nominate(TableFile file, Predicate filter, RoaringBitmap rows) {
    return evaluate(file, filter, file.candidates(filter, rows), MAX_BATCHES_UNTESTED);
  }

  /** Asks early for what {@link #nominate} reads, and for the keys that a merge needs next. */
  static void expect(TableFile file, Predicate filter, List<Field> keys, RoaringBitmap rows) {
    List<Field> tested = file.simplify(filter).columns();
    if (!tested.isEmpty()) {
      file.expect(
          Stream.concat(tested.stream(), keys.stream()).distinct().toList(),
          file.candidates(filter, rows));
    }
  }

  private static RoaringBitmap evaluate(
      TableFile file, Predicate fullFilter, RoaringBitmap rows, int maxBatchesUntested) {
    Predicate filter = file.simplify(fullFilter);
    if (filter.isAlways() || rows.isEmpty()) {
      return rows;
    }
    List<Field> columns = filter.columns();
    ColumnCursor cursor = file.columns(columns, rows);
    Vector[] values = Vectors.of(columns);
    BatchFilter test = new BatchFilter(filter, columns);
    RowChunks chunks = new RowChunks(rows, BATCH_ROWS, cursor);
    int[] positions = chunks.positions();
    int[] selected = new int[positions.length];

    RoaringBitmap matches = new RoaringBitmap();
    int pause = 0;
    int untested = 0;
    for (int count = chunks.next(); count > 0; count = chunks.next()) {
      if (untested > 0) {
        untested--;
        addAll(matches, positions, count);
        continue;
      }
      cursor.read(positions, count, values);
      int matched = test.select(values, count, selected);
      pause = matched > count / 2 ? Math.min(maxBatchesUntested, 2 * pause + 1) : 0;
      untested = pause;
      chunks.retain(selected, matched);
      addAll(matches, positions, matched);
    }
    return matches;
  }

  private static void addAll(RoaringBitmap bitmap, int[] positions, int count) {
    if (count > 0 && positions[count - 1] - positions[0] == count - 1) {
      bitmap.add(positions[0], positions[0] + (long) count);
    } else {
      bitmap.addN(positions, 0, count);
    }
  }
}
