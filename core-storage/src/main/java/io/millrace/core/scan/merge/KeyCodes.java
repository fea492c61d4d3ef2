package io.millrace.core.scan.merge;

import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import java.util.Arrays;
import java.util.List;

/**
 * Stands in for the keys of one window by numbers with the same order. Each column takes only the
 * bits in which the window's values differ, so even a long composite key often fits whole.
 */
final class KeyCodes {
  private static final long LENGTH_OF_SLICE = BytesVector.slice(0, Integer.MAX_VALUE);

  private final List<RunCursor> cursors;
  // The sign bit stays clear.
  private int freeBits = Long.SIZE - 1;
  private boolean exact = true;

  private KeyCodes(List<RunCursor> cursors) {
    this.cursors = cursors;
  }

  /**
   * Fills in the {@link Segment#keys} of the cursors' windows, of which none may be empty.
   *
   * @return whether equal codes mean equal keys
   */
  static boolean assign(List<RunCursor> cursors) {
    for (RunCursor cursor : cursors) {
      Arrays.fill(cursor.window.keys, cursor.window.from, cursor.window.to, 0);
    }
    KeyCodes codes = new KeyCodes(cursors);
    FlatVector[] columns = cursors.get(0).keys;
    for (int column = 0; column < columns.length && codes.exact; column++) {
      if (columns[column] instanceof BytesVector) {
        codes.addBytes(column);
      } else {
        codes.addNumbers(column, -1L);
      }
    }
    return codes.exact;
  }

  /** Adds the part of a column's slots under {@code mask}, as distances from the least. */
  private void addNumbers(int column, long mask) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    boolean ascends = mask == -1L && isConstantSoFar();
    for (RunCursor cursor : cursors) {
      long[] slots = cursor.keys[column].slots();
      Segment window = cursor.window;
      min = Math.min(min, ascends ? slots[window.from] : min(slots, mask, window));
      max = Math.max(max, ascends ? slots[window.to - 1] : max(slots, mask, window));
    }
    int wanted = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    int bits = take(wanted);
    for (int i = 0; i < cursors.size() && bits > 0; i++) {
      RunCursor cursor = cursors.get(i);
      shiftIn(cursor.keys[column].slots(), mask, min, wanted - bits, bits, cursor.window);
    }
  }

  /** Adds what follows the common prefix, padded with zeros, and then the length. */
  private void addBytes(int column) {
    int skip = commonLength(column);
    long longest = 0;
    for (RunCursor cursor : cursors) {
      long[] slices = cursor.keys[column].slots();
      longest = Math.max(longest, max(slices, LENGTH_OF_SLICE, cursor.window));
    }
    int bits = take(Byte.SIZE * (longest - skip));
    for (int i = 0; i < cursors.size() && bits > 0; i++) {
      RunCursor cursor = cursors.get(i);
      shiftIn((BytesVector) cursor.keys[column], skip, bits, cursor.window);
    }
    if (exact) {
      addNumbers(column, LENGTH_OF_SLICE);
    }
  }

  private int commonLength(int column) {
    BytesVector first = (BytesVector) cursors.get(0).keys[column];
    int firstRow = cursors.get(0).window.from;
    int length = Integer.MAX_VALUE;
    for (RunCursor cursor : cursors) {
      Segment window = cursor.window;
      // What the ends of an ascending column share, all its values do.
      int step = isConstantSoFar() ? Math.max(1, window.size() - 1) : 1;
      BytesVector values = (BytesVector) cursor.keys[column];
      for (int row = window.from; row < window.to && length > 0; row += step) {
        length = KeyPrefixes.commonLength(first, firstRow, values, row, length);
      }
    }
    return length;
  }

  private boolean isConstantSoFar() {
    return freeBits == Long.SIZE - 1;
  }

  private int take(long wantedBits) {
    int bits = (int) Math.min(wantedBits, freeBits);
    exact = bits == wantedBits;
    freeBits -= bits;
    return bits;
  }

  private static long min(long[] slots, long mask, Segment window) {
    long min = Long.MAX_VALUE;
    for (int row = window.from, end = window.to; row < end; row++) {
      min = Math.min(min, slots[row] & mask);
    }
    return min;
  }

  private static long max(long[] slots, long mask, Segment window) {
    long max = Long.MIN_VALUE;
    for (int row = window.from, end = window.to; row < end; row++) {
      max = Math.max(max, slots[row] & mask);
    }
    return max;
  }

  private static void shiftIn(
      long[] slots, long mask, long min, int droppedBits, int bits, Segment window) {
    long[] codes = window.keys;
    for (int row = window.from, end = window.to; row < end; row++) {
      codes[row] = (codes[row] << bits) | (((slots[row] & mask) - min) >>> droppedBits);
    }
  }

  private static void shiftIn(BytesVector values, int skip, int bits, Segment window) {
    long[] codes = window.keys;
    for (int row = window.from, end = window.to; row < end; row++) {
      long unsigned = KeyPrefixes.prefix(values, row, skip) ^ Long.MIN_VALUE;
      codes[row] = (codes[row] << bits) | (unsigned >>> (Long.SIZE - bits));
    }
  }
}
