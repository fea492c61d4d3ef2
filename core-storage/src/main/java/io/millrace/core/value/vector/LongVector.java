package io.millrace.core.value.vector;

import io.millrace.core.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A column of the {@code LONG} layout. */
public final class LongVector extends FlatVector {
  public long get(int row) {
    return slots[row];
  }

  public void append(long value) {
    if (size == slots.length) {
      reserve(1);
    }
    slots[size++] = value;
  }

  /** Takes in {@code count} reserved slots that the caller has filled. */
  public void advance(int count) {
    size += count;
  }

  @Override
  public @Nullable Value valueAt(int row) {
    return nulls[row] ? null : Value.ofLong(slots[row]);
  }

  @Override
  public void appendRepeated(@Nullable Value value, int count) {
    if (value == null) {
      appendNulls(count);
      return;
    }
    reserve(count);
    Arrays.fill(slots, size, size + count, value.asLong());
    size += count;
  }

  @Override
  public int compare(int row, FlatVector other, int otherRow) {
    return Long.compare(slots[row], other.slots[otherRow]);
  }

  @Override
  public void detach() {}

  @Override
  void copyRange(Vector source, int from, int to) {
    System.arraycopy(((LongVector) source).slots, from, slots, size, to - from);
  }

  @Override
  void copyRows(Vector source, int[] rows, int from, int to) {
    long[] in = ((LongVector) source).slots;
    long[] out = slots;
    int shift = size - from;
    for (int i = from; i < to; i++) {
      out[shift + i] = in[rows[i]];
    }
  }
}
