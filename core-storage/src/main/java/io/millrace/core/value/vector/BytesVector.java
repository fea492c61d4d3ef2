package io.millrace.core.value.vector;

import io.millrace.core.MillraceException;
import io.millrace.core.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A column of the {@code BYTES} layout. Each slot is a slice, a start and a length, of one array.
 *
 * <p>That array is the vector's own, or one that a reader lends through {@link #advance}: a page or
 * a dictionary, whose bytes then reach Spark without a copy. A lender calls {@link #detach} before
 * it reuses the array.
 */
public final class BytesVector extends FlatVector {
  private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

  private byte[] own = new byte[0];
  private int ownLength;
  private byte[] data = own;
  private @Nullable SharedValues shared;

  public static long slice(int start, int length) {
    return (long) start << 32 | length;
  }

  public static int sliceStart(long slice) {
    return (int) (slice >>> 32);
  }

  public static int sliceLength(long slice) {
    return (int) slice;
  }

  /** The array that the slices refer to. Any append may replace it. */
  public byte[] data() {
    return data;
  }

  public int start(int row) {
    return sliceStart(slots[row]);
  }

  public int length(int row) {
    return sliceLength(slots[row]);
  }

  public void append(byte[] bytes, int from, int length) {
    int start = appendUnfilled(length);
    System.arraycopy(bytes, from, own, start, length);
  }

  /** Appends a value that the caller then writes into {@link #data}, from the returned start. */
  public int appendUnfilled(int length) {
    if (size == slots.length) {
      reserve(1);
    }
    detach();
    reserveBytes(length);
    int start = ownLength;
    slots[size++] = slice(start, length);
    ownLength += length;
    return start;
  }

  /**
   * Takes in {@code count} reserved slots that the caller has filled with slices of {@code source}.
   * The array is borrowed if the earlier rows allow it; otherwise the values are copied.
   */
  public void advance(int count, byte[] source) {
    if (data == source || (data == own && ownLength == 0)) {
      data = source;
    } else {
      detach();
      copyIn(source, size, size + count);
    }
    size += count;
  }

  /** Notes that slices which were taken in are entries of a dictionary. */
  public void share(SharedValues values) {
    shared = values;
  }

  /** The dictionary of which every value is an entry, if there is one. */
  public @Nullable SharedValues shared() {
    return shared != null && shared.describes(data) ? shared : null;
  }

  @Override
  public void detach() {
    if (data != own) {
      byte[] borrowed = data;
      data = own;
      copyIn(borrowed, 0, size);
    }
  }

  @Override
  public void clear() {
    super.clear();
    data = own;
    ownLength = 0;
    shared = null;
  }

  @Override
  public @Nullable Value valueAt(int row) {
    return nulls[row]
        ? null
        : Value.ofBytes(Arrays.copyOfRange(data, start(row), start(row) + length(row)));
  }

  @Override
  public void appendRepeated(@Nullable Value value, int count) {
    if (value == null || count == 0) {
      appendNulls(count);
      return;
    }
    reserve(count);
    append(value.asBytes(), 0, value.asBytes().length);
    Arrays.fill(slots, size, size + count - 1, slots[size - 1]);
    size += count - 1;
  }

  @Override
  public int compare(int row, FlatVector other, int otherRow) {
    BytesVector that = (BytesVector) other;
    int start = start(row);
    int otherStart = that.start(otherRow);
    return Arrays.compareUnsigned(
        data,
        start,
        start + length(row),
        that.data,
        otherStart,
        otherStart + that.length(otherRow));
  }

  /** Compares a non-null row with a value, in key order. */
  public int compare(int row, byte[] value) {
    int start = start(row);
    return Arrays.compareUnsigned(data, start, start + length(row), value, 0, value.length);
  }

  @Override
  public long retainedBytes() {
    return super.retainedBytes() + own.length;
  }

  @Override
  void copyRange(Vector source, int from, int to) {
    BytesVector in = (BytesVector) source;
    detach();
    System.arraycopy(in.slots, from, slots, size, to - from);
    copyIn(in.data, size, size + to - from);
  }

  @Override
  void copyRows(Vector source, int[] rows, int from, int to) {
    BytesVector in = (BytesVector) source;
    detach();
    for (int i = from; i < to; i++) {
      slots[size + i - from] = in.slots[rows[i]];
    }
    copyIn(in.data, size, size + to - from);
  }

  /** Copies the bytes of the slots {@code [from, to)} out of {@code source} and repoints them. */
  private void copyIn(byte[] source, int from, int to) {
    long total = 0;
    int first = 0;
    boolean backToBack = true;
    for (int i = from; i < to; i++) {
      int length = sliceLength(slots[i]);
      if (total == 0) {
        first = sliceStart(slots[i]);
      }
      backToBack &= length == 0 || sliceStart(slots[i]) == first + total;
      total += length;
    }
    reserveBytes(total);
    int at = ownLength;
    if (backToBack) {
      System.arraycopy(source, first, own, at, (int) total);
    }
    for (int i = from; i < to; i++) {
      int length = sliceLength(slots[i]);
      if (!backToBack) {
        System.arraycopy(source, sliceStart(slots[i]), own, at, length);
      }
      slots[i] = length == 0 ? 0 : slice(at, length);
      at += length;
    }
    ownLength = at;
  }

  private void reserveBytes(long count) {
    long needed = ownLength + count;
    if (needed <= own.length) {
      return;
    }
    if (needed > MAX_BYTES) {
      throw new MillraceException(
          "One column of a batch holds more than 2 GB of values. Lower 'read.batch-size'.");
    }
    own = Arrays.copyOf(own, (int) Math.min(MAX_BYTES, Math.max(needed, own.length * 3L / 2)));
    data = own;
  }
}
