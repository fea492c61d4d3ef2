package io.millrace.core.value.vector;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A growing column of values that is filled by appending, and reused after {@link #clear}.
 *
 * <p>Bulk writers call {@link #reserve}, fill the arrays from {@link #size} on, and then advance.
 * Arrays are exposed for such loops, and are replaced whenever the vector grows.
 */
public abstract class Vector {
  int size;
  // False at and beyond size, so that appending values need not touch it.
  boolean[] nulls = new boolean[0];
  boolean hasNulls;

  public final int size() {
    return size;
  }

  /** False only if no row is null. */
  public final boolean mayHaveNulls() {
    return hasNulls;
  }

  public final boolean containsNull() {
    return hasNulls && IntStream.range(0, size).anyMatch(this::isNull);
  }

  public final boolean isNull(int row) {
    return nulls[row];
  }

  /** For reading; set a flag with {@link #markNull}. */
  public final boolean[] nulls() {
    return nulls;
  }

  /** Flags a reserved row as null. Its slot must hold zero, an empty list or null members. */
  public final void markNull(int row) {
    nulls[row] = true;
    hasNulls = true;
  }

  /** Makes room for {@code count} more rows. */
  public final void reserve(int count) {
    int needed = Math.addExact(size, count);
    if (needed > nulls.length) {
      int capacity = Math.max(needed, nulls.length + (nulls.length >> 1));
      nulls = Arrays.copyOf(nulls, capacity);
      grow(capacity);
    }
  }

  public void clear() {
    if (hasNulls) {
      Arrays.fill(nulls, 0, size, false);
      hasNulls = false;
    }
    size = 0;
  }

  public final void appendNull() {
    appendNulls(1);
  }

  public final void appendNulls(int count) {
    reserve(count);
    Arrays.fill(nulls, size, size + count, true);
    hasNulls |= count > 0;
    appendEmpty(count);
    size += count;
  }

  /** Appends a copy of the rows {@code [from, to)} of a vector of the same type. */
  public final void appendRange(Vector source, int from, int to) {
    reserve(to - from);
    if (source.hasNulls) {
      System.arraycopy(source.nulls, from, nulls, size, to - from);
      hasNulls = true;
    }
    copyRange(source, from, to);
    size += to - from;
  }

  /** Appends a copy of the rows {@code rows[from..to)}, in any order, of a vector. */
  public final void appendRows(Vector source, int[] rows, int from, int to) {
    reserve(to - from);
    if (source.hasNulls) {
      for (int i = from; i < to; i++) {
        nulls[size + i - from] = source.nulls[rows[i]];
      }
      hasNulls = true;
    }
    copyRows(source, rows, from, to);
    size += to - from;
  }

  /** Keeps only the rows {@code rows[0..count)}, which must ascend strictly. */
  public final void retain(int[] rows, int count) {
    if (count == size) {
      return;
    }
    if (hasNulls) {
      for (int i = 0; i < count; i++) {
        nulls[i] = nulls[rows[i]];
      }
      Arrays.fill(nulls, count, size, false);
    }
    retainRows(rows, count);
    size = count;
  }

  /** Stops depending on any buffer that a reader lent, by copying what is needed of it. */
  public abstract void detach();

  /** The heap that this vector holds, spare capacity included. */
  public abstract long retainedBytes();

  abstract void grow(int capacity);

  abstract void appendEmpty(int count);

  abstract void copyRange(Vector source, int from, int to);

  abstract void copyRows(Vector source, int[] rows, int from, int to);

  abstract void retainRows(int[] rows, int count);
}
