package io.millrace.core.format.file;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** Consecutive rows that are cut into parts: row groups, pages, stripes, blocks or batches. */
public final class RowRanges {
  private final int[] firstRows;

  /** Takes the first row of each part, and then the end of the last. No part is empty. */
  public RowRanges(int[] firstRows) {
    this.firstRows = firstRows;
  }

  public int size() {
    return firstRows.length - 1;
  }

  /** The end of the last part. */
  public int endRow() {
    return firstRows[size()];
  }

  public int firstRow(int part) {
    return firstRows[part];
  }

  public int endRow(int part) {
    return firstRows[part + 1];
  }

  public int rowCount(int part) {
    return endRow(part) - firstRow(part);
  }

  public int partOf(int row) {
    int found = Arrays.binarySearch(firstRows, row);
    return found >= 0 ? found : -found - 2;
  }

  public boolean holdsAny(int part, RoaringBitmap rows) {
    return rows.intersects(firstRow(part), (long) endRow(part));
  }

  /** The parts that hold any of some rows, in order. */
  public int[] holding(RoaringBitmap rows) {
    IntStream.Builder parts = IntStream.builder();
    for (long row = rows.nextValue(firstRows[0]); row >= 0 && row < endRow(); ) {
      int part = partOf((int) row);
      parts.add(part);
      row = rows.nextValue(endRow(part));
    }
    return parts.build().toArray();
  }

  /** What {@code rows[from..to)} have of their parts' bytes, if the rows of a part are alike. */
  public double bytesAt(int[] rows, int from, int to, IntToDoubleFunction bytesOfPart) {
    double bytes = 0;
    for (int start = from, end; start < to; start = end) {
      int part = partOf(rows[start]);
      end = SortedInts.endBelow(rows, start, to, endRow(part));
      bytes += bytesOfPart.applyAsDouble(part) * (end - start) / rowCount(part);
    }
    return bytes;
  }
}
