package io.millrace.core.value.predicate;

import io.millrace.core.value.Value;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The values from {@code low} up to but excluding {@code high}, in key order. A missing end is
 * unbounded. Every value has a successor, so closed ends need no form of their own.
 */
public record Range(@Nullable Value low, @Nullable Value high) implements Serializable {
  /** The range with both ends included. */
  public static Range closed(@Nullable Value low, @Nullable Value last) {
    return new Range(low, last == null ? null : successor(last));
  }

  /** The least value above the given one; null, an unbounded end, if there is none. */
  private static @Nullable Value successor(Value value) {
    if (value.isBytes()) {
      return Value.ofBytes(Arrays.copyOf(value.asBytes(), value.asBytes().length + 1));
    }
    return value.asLong() == Long.MAX_VALUE ? null : Value.ofLong(value.asLong() + 1);
  }

  public boolean isEmpty() {
    if (high == null) {
      return false;
    }
    return low == null
        ? !high.isBytes() && high.asLong() == Long.MIN_VALUE
        : low.compareTo(high) >= 0;
  }

  /** Whether {@code low} is the only value in the range. */
  public boolean isPoint() {
    return low != null && Objects.equals(high, successor(low));
  }
}
