package io.millrace.core.value.cast;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Range;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A change of type that keeps every value, and their order. These are the changes that Millrace
 * makes, and the only ones across which statistics and filters mean anything.
 */
public final class Widening {
  static final long MICROS_PER_DAY = 86_400_000_000L;

  /** Each end of a range costs a search, for every file. */
  private static final int MAX_SEARCHED_RANGES = 256;

  private final AtomicType from;
  private final AtomicType to;

  private Widening(AtomicType from, AtomicType to) {
    this.from = from.notNull();
    this.to = to.notNull();
  }

  /** Empty if the change could lose or alter a value. Nullability plays no part. */
  public static Optional<Widening> between(AtomicType from, AtomicType to) {
    Widening widening = new Widening(from, to);
    return widening.losesNothing() ? Optional.of(widening) : Optional.empty();
  }

  /** Statistics of the old type as statistics of the new. */
  public ColumnStats widen(ColumnStats stats) {
    return keepsEncoding()
        ? stats
        : new ColumnStats(widen(stats.min()), widen(stats.max()), stats.nullCount());
  }

  private @Nullable Value widen(@Nullable Value bound) {
    if (bound == null
        || (!bound.isBytes() && (bound.asLong() < least() || bound.asLong() > greatest()))) {
      return null;
    }
    return ValueCasts.between(from, to).apply(bound);
  }

  /**
   * Values of the old type that include all whose widened form lies in {@code domain}. No literal
   * is cast back: each end of a range is found by widening candidates and comparing them with it.
   */
  public Domain sourcesOf(Domain domain) {
    if (from.equals(to) || (keepsEncoding() && !from.kind().isInteger() && !isDecimal(from))) {
      return domain;
    } else if (from.layout() == Layout.BYTES
        || (!keepsEncoding() && domain.ranges().size() > MAX_SEARCHED_RANGES)) {
      return domain.ranges().isEmpty() ? domain : domain.union(Domain.NOT_NULL);
    }
    List<Range> sources = new ArrayList<>();
    for (Range range : domain.ranges()) {
      Value low = range.low() == null ? Value.ofLong(least()) : firstReaching(range.low());
      Value high = range.high() == null ? null : firstReaching(range.high());
      if (low != null && !low.equals(high)) {
        sources.add(new Range(low.asLong() == least() ? null : low, high));
      }
    }
    return new Domain(sources, domain.includesNull());
  }

  AtomicType from() {
    return from;
  }

  AtomicType to() {
    return to;
  }

  /** Whether each value is held in memory alike under both types. */
  boolean keepsEncoding() {
    if (to.kind().isFloatingPoint() || from.kind() == TypeKind.DATE) {
      return from.equals(to);
    }
    return from.layout() == to.layout() && from.scale() == to.scale();
  }

  private boolean losesNothing() {
    TypeKind source = from.kind();
    boolean isLonger = to.precision() >= from.precision();
    return from.equals(to)
        || switch (to.kind()) {
          case SMALLINT, INT, BIGINT -> source.isInteger() && source.compareTo(to.kind()) < 0;
          case FLOAT -> source == TypeKind.TINYINT || source == TypeKind.SMALLINT;
          case DOUBLE ->
              source == TypeKind.FLOAT || (source.isInteger() && source != TypeKind.BIGINT);
          case DECIMAL ->
              (source.isInteger() || isDecimal(from))
                  && to.scale() >= from.scale()
                  && wholeDigits(to) >= wholeDigits(from);
          case VARCHAR -> source.isString() && isLonger;
          case VARBINARY -> source.isBinary() && isLonger;
          case TIMESTAMP -> source == TypeKind.DATE || (source == to.kind() && isLonger);
          case TIME, TIMESTAMP_LTZ -> source == to.kind() && isLonger;
          default -> false;
        };
  }

  /** The least value of the old type that widens to {@code bound} or more, if there is one. */
  private @Nullable Value firstReaching(Value bound) {
    long low = least();
    long high = greatest();
    if (keepsEncoding()) {
      return bound.asLong() > high ? null : Value.ofLong(Math.max(low, bound.asLong()));
    }
    ValueCasts.ValueCast cast = ValueCasts.between(from, to);
    LongPredicate reaches =
        number -> Objects.requireNonNull(cast.apply(Value.ofLong(number))).compareTo(bound) >= 0;
    if (!reaches.test(high)) {
      return null;
    }
    while (low < high) {
      long middle = low + ((high - low) >>> 1);
      if (reaches.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return Value.ofLong(low);
  }

  private long least() {
    return switch (from.kind()) {
      case FLOAT -> Encodings.encodeFloat(Float.NEGATIVE_INFINITY);
      case DECIMAL, DATE -> -greatest();
      default -> ~greatest();
    };
  }

  private long greatest() {
    return switch (from.kind()) {
      case TINYINT -> Byte.MAX_VALUE;
      case SMALLINT -> Short.MAX_VALUE;
      case INT -> Integer.MAX_VALUE;
      case FLOAT -> Encodings.encodeFloat(Float.NaN);
      case DECIMAL -> BigInteger.TEN.pow(from.precision()).longValueExact() - 1;
      case DATE -> Long.MAX_VALUE / MICROS_PER_DAY;
      default -> Long.MAX_VALUE;
    };
  }

  private static boolean isDecimal(AtomicType type) {
    return type.kind() == TypeKind.DECIMAL;
  }

  private static int wholeDigits(AtomicType type) {
    return switch (type.kind()) {
      case TINYINT -> 3;
      case SMALLINT -> 5;
      case INT -> 10;
      case BIGINT -> 19;
      default -> type.precision() - type.scale();
    };
  }
}
