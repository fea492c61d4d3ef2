package io.millrace.core.value.vector;

import io.millrace.core.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A vector of an atomic type: one 64-bit slot for each row, zero where the row is null. */
public abstract sealed class FlatVector extends Vector permits LongVector, BytesVector {
  long[] slots = new long[0];

  /** The numbers of a {@link LongVector}, or the slices of a {@link BytesVector}. */
  public final long[] slots() {
    return slots;
  }

  /** Boxes one row. Not for loops over data. */
  public abstract @Nullable Value valueAt(int row);

  /** Appends the same value, or null, {@code count} times. */
  public abstract void appendRepeated(@Nullable Value value, int count);

  /** Compares two non-null rows in key order. */
  public abstract int compare(int row, FlatVector other, int otherRow);

  @Override
  public long retainedBytes() {
    return (Long.BYTES + 1L) * slots.length;
  }

  @Override
  final void grow(int capacity) {
    slots = Arrays.copyOf(slots, capacity);
  }

  @Override
  final void appendEmpty(int count) {
    Arrays.fill(slots, size, size + count, 0);
  }

  @Override
  final void retainRows(int[] rows, int count) {
    long[] values = slots;
    for (int i = 0; i < count; i++) {
      values[i] = values[rows[i]];
    }
  }

  /**
   * Gallops through the ascending rows {@code [from, end)} to the first that is not below a key.
   */
  public final int firstNotBelow(int from, int end, FlatVector key, int keyRow) {
    int low = from;
    int high = low;
    for (int step = 1; high < end && compare(high, key, keyRow) < 0; step *= 2) {
      low = high + 1;
      high = Math.min(end, high + step);
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(middle, key, keyRow) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
