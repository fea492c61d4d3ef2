package io.millrace.core.value.predicate;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A set of values of one column: disjoint ascending ranges, and perhaps null. Comparisons, {@code
 * IN}, prefixes, null tests and their negations are all domains, so that statistics, indexes and
 * vectors each need one way to test.
 *
 * <p>The factories that take a type follow SQL, where -0.0 equals 0.0.
 */
public record Domain(List<Range> ranges, boolean includesNull) implements Serializable {
  public static final Domain NONE = new Domain(List.of(), false);
  public static final Domain NULL = new Domain(List.of(), true);
  public static final Domain NOT_NULL = of(new Range(null, null));

  /** Takes ranges in any order, overlapping or not. */
  public Domain {
    ranges = normalize(ranges);
  }

  public static Domain of(Range range) {
    return new Domain(List.of(range), false);
  }

  public static Domain equalTo(AtomicType type, Value value) {
    return of(equalValues(type, value));
  }

  public static Domain in(AtomicType type, Collection<Value> values) {
    return new Domain(values.stream().map(value -> equalValues(type, value)).toList(), false);
  }

  public static Domain lessThan(AtomicType type, Value value) {
    return of(new Range(null, equalValues(type, value).low()));
  }

  public static Domain atMost(AtomicType type, Value value) {
    return of(new Range(null, equalValues(type, value).high()));
  }

  public static Domain greaterThan(AtomicType type, Value value) {
    return atMost(type, value).otherValues();
  }

  public static Domain atLeast(AtomicType type, Value value) {
    return lessThan(type, value).otherValues();
  }

  public static Domain startingWith(byte[] prefix) {
    int last = prefix.length - 1;
    while (last >= 0 && prefix[last] == (byte) 0xFF) {
      last--;
    }
    if (last < 0) {
      return of(new Range(Value.ofBytes(prefix), null));
    }
    byte[] high = Arrays.copyOf(prefix, last + 1);
    high[last]++;
    return of(new Range(Value.ofBytes(prefix), Value.ofBytes(high)));
  }

  /** The non-null values that are not in this domain. */
  public Domain otherValues() {
    List<Range> gaps = new ArrayList<>();
    Value from = null;
    for (Range range : ranges) {
      if (range.low() != null) {
        gaps.add(new Range(from, range.low()));
      }
      if (range.high() == null) {
        return new Domain(gaps, false);
      }
      from = range.high();
    }
    gaps.add(new Range(from, null));
    return new Domain(gaps, false);
  }

  /** Everything that is not in this domain, null included if this lacks it. */
  public Domain complement() {
    return new Domain(otherValues().ranges, !includesNull);
  }

  public Domain union(Domain other) {
    List<Range> all = new ArrayList<>(ranges);
    all.addAll(other.ranges);
    return new Domain(all, includesNull || other.includesNull);
  }

  public Domain intersect(Domain other) {
    return complement().union(other.complement()).complement();
  }

  public boolean isEmpty() {
    return ranges.isEmpty() && !includesNull;
  }

  public boolean contains(@Nullable Value value) {
    return value == null ? includesNull : overlaps(value, value);
  }

  /** Whether any value from {@code min} to {@code max}, both included, is in the domain. */
  public boolean overlaps(@Nullable Value min, @Nullable Value max) {
    int from = 0;
    int to = ranges.size();
    while (min != null && from < to) {
      int middle = (from + to) >>> 1;
      Value high = ranges.get(middle).high();
      if (high != null && high.compareTo(min) <= 0) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    if (from == ranges.size()) {
      return false;
    }
    Value low = ranges.get(from).low();
    return low == null || max == null || low.compareTo(max) <= 0;
  }

  /** The non-null values one by one, for hashing, if there are at most {@code limit}. */
  public Optional<List<Value>> values(int limit) {
    List<Value> values = new ArrayList<>();
    for (Range range : ranges) {
      Value low = range.low();
      Value high = range.high();
      if (low != null && range.isPoint()) {
        values.add(low);
      } else if (low != null
          && high != null
          && !low.isBytes()
          && Long.compareUnsigned(high.asLong() - low.asLong(), limit) <= 0) {
        LongStream.range(low.asLong(), high.asLong()).mapToObj(Value::ofLong).forEach(values::add);
      } else {
        return Optional.empty();
      }
      if (values.size() > limit) {
        return Optional.empty();
      }
    }
    return Optional.of(values);
  }

  private static Range equalValues(AtomicType type, Value value) {
    // At both widths, -0.0 is encoded as -1 and 0.0 as 0.
    if (type.kind().isFloatingPoint() && (value.asLong() == 0 || value.asLong() == -1)) {
      return Range.closed(Value.ofLong(-1), Value.ofLong(0));
    }
    return Range.closed(value, value);
  }

  private static List<Range> normalize(List<Range> ranges) {
    List<Range> sorted = new ArrayList<>(ranges);
    sorted.removeIf(Range::isEmpty);
    sorted.sort(Comparator.comparing(Range::low, Comparator.nullsFirst(Value::compareTo)));
    List<Range> joined = new ArrayList<>();
    for (Range range : sorted) {
      Range last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last == null
          || (last.high() != null
              && range.low() != null
              && last.high().compareTo(range.low()) < 0)) {
        joined.add(range);
      } else if (last.high() != null
          && (range.high() == null || last.high().compareTo(range.high()) < 0)) {
        joined.set(joined.size() - 1, new Range(last.low(), range.high()));
      }
    }
    return List.copyOf(joined);
  }
}
