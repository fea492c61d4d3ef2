package io.millrace.core.io.fetch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Takes a reader's announcement of the bytes that it will read, and of when it will. */
public final class Ranges {
  private static final int SLICE_BYTES = 256 << 10;

  /** Bytes that are first read for a row. */
  record Need(long row, Extent extent) {}

  private final long fileLength;
  private final List<Need> needs = new ArrayList<>();
  private boolean keepsGaps;

  Ranges(long fileLength) {
    this.fileLength = fileLength;
  }

  /**
   * The bytes {@code [from, to)} are read on the way to a row. Those beyond the file are ignored.
   */
  public void add(long row, long from, long to) {
    long end = Math.min(to, fileLength);
    if (from >= 0 && from < end) {
      needs.add(new Need(row, new Extent(from, end)));
    }
  }

  /**
   * The bytes {@code [from, to)} hold the rows {@code [firstRow, endRow)} in order, at places that
   * can only be guessed. Those around the wanted rows are announced.
   */
  public void addSpread(long firstRow, long endRow, long from, long to, RoaringBitmap wanted) {
    double rowsPerByte = (double) (endRow - firstRow) / (double) (to - from);
    for (long at = Math.max(0, from); at < Math.min(to, fileLength); at += SLICE_BYTES) {
      // With a slice's margin on each side.
      long first = firstRow + (long) (rowsPerByte * (double) Math.max(0, at - SLICE_BYTES - from));
      long last = firstRow + (long) (rowsPerByte * (double) (at + 2 * SLICE_BYTES - from));
      long row = wanted.nextValue((int) first);
      if (row >= 0 && row <= last && row < endRow) {
        add(row, at, Math.min(to, at + SLICE_BYTES));
      }
    }
  }

  /**
   * Says that the gaps recur all through the file, as those between a log's batches do. Making do
   * with few requests would then mean fetching nearly everything.
   */
  public void keepGaps() {
    keepsGaps = true;
  }

  boolean keepsGaps() {
    return keepsGaps;
  }

  List<Need> inOrderOfRows() {
    return needs.stream().sorted(Comparator.comparingLong(Need::row)).toList();
  }
}
