package io.millrace.core.value.vector;

import static java.util.Objects.requireNonNull;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Value;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Gathers a column's null count and its exact bounds in key order, where NaN is the greatest. */
public final class StatsCollector {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final Layout layout;
  private @Nullable Value min;
  private @Nullable Value max;
  private long nullCount;

  public StatsCollector(AtomicType type) {
    layout = type.layout();
  }

  /** Takes in the rows {@code [from, to)}, and keeps no reference to the vector. */
  public void add(FlatVector vector, int from, int to) {
    int first = from;
    while (first < to && vector.nulls[first]) {
      first++;
    }
    nullCount += first - from;
    if (first == to) {
      return;
    }
    if (layout == Layout.LONG) {
      addNumbers(vector, first, to);
    } else {
      addBytes((BytesVector) vector, first, to);
    }
  }

  /** Takes in rows whose exact statistics are known. */
  public void add(ColumnStats exact) {
    include(exact.min(), exact.max());
    nullCount += requireNonNull(exact.nullCount());
  }

  /** The bounds are missing only if every row was null. */
  public ColumnStats stats() {
    return new ColumnStats(min, max, nullCount);
  }

  public void reset() {
    min = null;
    max = null;
    nullCount = 0;
  }

  private void addNumbers(FlatVector vector, int first, int to) {
    long[] slots = vector.slots;
    boolean[] nulls = vector.nulls;
    boolean hasNulls = vector.hasNulls;
    long least = slots[first];
    long greatest = least;
    for (int row = first + 1; row < to; row++) {
      if (hasNulls && nulls[row]) {
        nullCount++;
      } else {
        least = Math.min(least, slots[row]);
        greatest = Math.max(greatest, slots[row]);
      }
    }
    include(Value.ofLong(least), Value.ofLong(greatest));
  }

  private void addBytes(BytesVector vector, int first, int to) {
    int least = first;
    int greatest = first;
    long leastPrefix = prefix(vector, first);
    long greatestPrefix = leastPrefix;
    for (int row = first + 1; row < to; row++) {
      if (vector.nulls[row]) {
        nullCount++;
        continue;
      }
      long prefix = prefix(vector, row);
      if (prefix > greatestPrefix
          || (prefix == greatestPrefix && vector.compare(row, vector, greatest) > 0)) {
        greatest = row;
        greatestPrefix = prefix;
      } else if (prefix < leastPrefix
          || (prefix == leastPrefix && vector.compare(row, vector, least) < 0)) {
        least = row;
        leastPrefix = prefix;
      }
    }
    // A very large value is often alone in its page.
    Value lower = vector.valueAt(least);
    include(lower, least == greatest ? lower : vector.valueAt(greatest));
  }

  private void include(@Nullable Value least, @Nullable Value greatest) {
    if (least != null && (min == null || least.compareTo(min) < 0)) {
      min = least;
    }
    if (greatest != null && (max == null || greatest.compareTo(max) > 0)) {
      max = greatest;
    }
  }

  /** The first eight bytes, padded with zeros, as a number that orders as they do. */
  private static long prefix(BytesVector vector, int row) {
    byte[] data = vector.data();
    int start = vector.start(row);
    int length = vector.length(row);
    long word = 0;
    if (length >= Long.BYTES) {
      word = (long) WORDS.get(data, start);
    } else {
      for (int i = 0; i < length; i++) {
        word |= (data[start + i] & 0xFFL) << (56 - 8 * i);
      }
    }
    return word ^ Long.MIN_VALUE;
  }
}
