package io.millrace.spark.source;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Range;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Turns a condition on {@code CAST(column AS type)} into one on the column. */
final class CastPreimage {
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private CastPreimage() {}

  /** The type that a cast gives, if it is a number or a date. */
  static Optional<AtomicType> target(org.apache.spark.sql.types.DataType type) {
    return type instanceof NumericType || type instanceof DateType
        ? Optional.of(SparkTypes.fromSpark(new StructType().add("cast", type)).get(0).atomicType())
        : Optional.empty();
  }

  /**
   * The column's values whose cast lies in {@code wanted}, and perhaps some more.
   *
   * @param storedValues gives all values of the column, where metadata has them
   */
  static Optional<Domain> of(
      AtomicType source,
      AtomicType target,
      Domain wanted,
      Supplier<Optional<Set<Value>>> storedValues) {
    if (source.kind().isString() && (target.kind().isInteger() || target.kind() == TypeKind.DATE)) {
      return storedValues.get().map(values -> ofStrings(values, target, wanted));
    }
    return source.layout() == Layout.LONG
        ? monotonicCast(source, target).map(cast -> search(cast, source, wanted))
        : Optional.empty();
  }

  /** Text that is not plainly a number or a date is kept, for Spark to cast or to refuse. */
  private static Domain ofStrings(Set<Value> texts, AtomicType target, Domain wanted) {
    List<Value> kept =
        texts.stream()
            .filter(text -> parse(text, target).map(wanted::contains).orElse(true))
            .toList();
    Domain domain = Domain.in(AtomicType.STRING, kept);
    return wanted.includesNull() ? domain.union(Domain.NULL) : domain;
  }

  private static Optional<Value> parse(Value stored, AtomicType target) {
    String text = stored.toText(AtomicType.STRING);
    try {
      if (target.kind() == TypeKind.DATE) {
        return text.matches("\\d{4}-\\d\\d-\\d\\d")
            ? Optional.of(Value.ofLong(LocalDate.parse(text).toEpochDay()))
            : Optional.empty();
      }
      return text.matches("-?\\d{1,18}")
          ? Optional.of(Long.parseLong(text))
              .filter(number -> number >= -greatest(target) && number <= greatest(target))
              .map(Value::ofLong)
          : Optional.empty();
    } catch (DateTimeParseException noSuchDay) {
      return Optional.empty();
    }
  }

  /** The casts that keep the order of values, and that neither fail nor give null. */
  private static Optional<LongFunction<Value>> monotonicCast(AtomicType source, AtomicType target) {
    TypeKind from = source.kind();
    TypeKind to = target.kind();
    if (from == TypeKind.FLOAT && to == TypeKind.DOUBLE) {
      return Optional.of(value -> Value.ofDouble(Encodings.decodeFloat(value)));
    } else if (from == TypeKind.TIMESTAMP && to == TypeKind.DATE) {
      return Optional.of(micros -> Value.ofLong(Math.floorDiv(micros, MICROS_PER_DAY)));
    } else if (from.isInteger() && to.isInteger() && greatest(source) <= greatest(target)) {
      return Optional.of(Value::ofLong);
    } else if (from.isInteger() && to.isFloatingPoint()) {
      return Optional.of(
          value ->
              to == TypeKind.FLOAT ? Value.ofFloat((float) value) : Value.ofDouble((double) value));
    } else if (from == TypeKind.DECIMAL && to == TypeKind.DOUBLE) {
      return Optional.of(
          value -> Value.ofDouble(BigDecimal.valueOf(value, source.scale()).doubleValue()));
    } else if ((from.isInteger() || from == TypeKind.DECIMAL) && to == TypeKind.DECIMAL) {
      int wholeDigits = Long.toString(greatest(source)).length() - source.scale();
      if (target.scale() >= source.scale() && target.precision() - target.scale() >= wholeDigits) {
        BigInteger factor = BigInteger.TEN.pow(target.scale() - source.scale());
        return Optional.of(
            value -> Value.ofDecimal(target, BigInteger.valueOf(value).multiply(factor)));
      }
    }
    return Optional.empty();
  }

  private static Domain search(LongFunction<Value> cast, AtomicType source, Domain wanted) {
    long greatest = greatest(source);
    long least =
        switch (source.kind()) {
          case FLOAT -> Encodings.encodeFloat(Float.NEGATIVE_INFINITY);
          case DECIMAL -> -greatest;
          default -> -greatest - 1;
        };
    List<Range> ranges = new ArrayList<>();
    for (Range range : wanted.ranges()) {
      Optional<Value> low = firstReaching(cast, range.low(), least, greatest);
      Optional<Value> high =
          range.high() == null
              ? Optional.empty()
              : firstReaching(cast, range.high(), least, greatest);
      low.ifPresent(first -> ranges.add(new Range(first, high.orElse(null))));
    }
    return new Domain(ranges, wanted.includesNull());
  }

  /** The least value whose cast is at least {@code bound}. */
  private static Optional<Value> firstReaching(
      LongFunction<Value> cast, @Nullable Value bound, long least, long greatest) {
    if (bound != null && cast.apply(greatest).compareTo(bound) < 0) {
      return Optional.empty();
    }
    long low = least;
    for (long high = greatest; bound != null && low < high; ) {
      long middle = low + ((high - low) >>> 1);
      if (cast.apply(middle).compareTo(bound) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return Optional.of(Value.ofLong(low));
  }

  private static long greatest(AtomicType type) {
    return switch (type.kind()) {
      case TINYINT -> Byte.MAX_VALUE;
      case SMALLINT -> Short.MAX_VALUE;
      case INT -> Integer.MAX_VALUE;
      case FLOAT -> Encodings.encodeFloat(Float.NaN);
      case DECIMAL -> BigInteger.TEN.pow(type.precision()).longValueExact() - 1;
      default -> Long.MAX_VALUE;
    };
  }
}
