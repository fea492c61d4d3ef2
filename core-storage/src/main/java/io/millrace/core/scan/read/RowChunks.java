package io.millrace.core.scan.read;

import io.millrace.core.runtime.TaskContext;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/** Walks a set of row positions, a batch at a time. */
final class RowChunks {
  private final BatchIterator iterator;
  private final int[] positions;

  RowChunks(RoaringBitmap rows, int batchSize) {
    iterator = rows.getBatchIterator();
    positions = new int[Math.max(1, Math.min(batchSize, rows.getCardinality()))];
  }

  /** Puts the next rows into {@link #positions} and counts them; 0 at the end. */
  int next() {
    // Every read passes here, even one that filters or spills for long and returns nothing.
    TaskContext.current().requireNotKilled();
    int count = 0;
    while (count == 0 && iterator.hasNext()) {
      count = iterator.nextBatch(positions);
    }
    return count;
  }

  /** Moves the current rows at {@code indexes[0..count)} to the front. */
  void retain(int[] indexes, int count) {
    int[] rows = positions;
    for (int i = 0; i < count; i++) {
      rows[i] = rows[indexes[i]];
    }
  }

  /** The current rows. The caller may overwrite them. */
  int[] positions() {
    return positions;
  }
}
