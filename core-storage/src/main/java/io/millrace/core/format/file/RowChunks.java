package io.millrace.core.format.file;

import io.millrace.core.runtime.DecodeLimit;
import io.millrace.core.runtime.TaskContext;
import io.millrace.core.value.vector.Batch;
import java.util.Arrays;
import org.roaringbitmap.BatchIterator;
import org.roaringbitmap.RoaringBitmap;

/** Walks a set of row positions, in batches that are bounded in rows and in decoded bytes. */
public final class RowChunks {
  private final BatchIterator iterator;
  private final int[] positions;
  private final RowWeights weights;
  private final long maxBytes;
  // Rows that the iterator has given and no batch has had room for.
  private int[] rest = new int[0];
  private int restFrom;

  public RowChunks(RoaringBitmap rows, int maxRows, RowWeights weights) {
    this(rows, maxRows, weights, Batch.MAX_BYTES);
  }

  public RowChunks(RoaringBitmap rows, int maxRows, RowWeights weights, long maxBytes) {
    this.iterator = rows.getBatchIterator();
    this.positions = new int[Math.max(1, Math.min(maxRows, rows.getCardinality()))];
    this.weights = weights;
    this.maxBytes = maxBytes;
  }

  /** Puts the next rows into {@link #positions} and counts them; 0 at the end. */
  public int next() {
    // Every read passes here, even one that filters or spills for long and returns nothing.
    TaskContext.current().requireNotKilled();
    int count = restFrom < rest.length ? nextOfRest() : nextOfIterator();
    if (count > 0) {
      DecodeLimit.spend(() -> weights.bytesAt(positions, count) + (double) Long.BYTES * count);
    }
    return count;
  }

  /** Moves the current rows at {@code indexes[0..count)} to the front. */
  public void retain(int[] indexes, int count) {
    int[] rows = positions;
    for (int i = 0; i < count; i++) {
      rows[i] = rows[indexes[i]];
    }
  }

  /** The current rows. The caller may overwrite them. */
  public int[] positions() {
    return positions;
  }

  private int nextOfIterator() {
    int count = 0;
    while (count == 0 && iterator.hasNext()) {
      count = iterator.nextBatch(positions);
    }
    if (count <= 1 || fit(count)) {
      return count;
    }
    rest = Arrays.copyOf(positions, count);
    restFrom = 0;
    return nextOfRest();
  }

  /** As many as fit, and at least one. */
  private int nextOfRest() {
    int low = 1;
    int high = rest.length - restFrom;
    System.arraycopy(rest, restFrom, positions, 0, high);
    while (low < high) {
      // Weighing many large rows is the costly part, so the search starts near.
      int count = Math.min(2 * low, (low + high + 1) >>> 1);
      if (fit(count)) {
        low = count;
      } else {
        high = count - 1;
      }
    }
    restFrom += low;
    return low;
  }

  private boolean fit(int count) {
    return weights.bytesAt(positions, count) <= maxBytes;
  }
}
