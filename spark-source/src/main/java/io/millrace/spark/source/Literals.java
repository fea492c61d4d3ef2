package io.millrace.spark.source;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Range;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.unsafe.types.UTF8String;

/** Converts Spark's literals to stored values: exactly, or not at all. */
final class Literals {
  private static final int NANOS_PER_MICRO = 1000;

  private Literals() {}

  /**
   * The stored values that Spark takes as equal to a non-null literal. There are several for a
   * floating-point zero, and for a timestamp whose nanoseconds Spark does not see.
   */
  static Optional<Range> equalValues(AtomicType type, Literal<?> literal) {
    if (type.kind().isTimestamp()) {
      return hasType(literal, type) && literal.value() instanceof Long micros
          ? Optional.of(
              Range.closed(
                  timestamp(type, micros, 0), timestamp(type, micros, NANOS_PER_MICRO - 1)))
          : Optional.empty();
    }
    return value(type, literal).map(value -> Domain.equalTo(type, value).ranges().get(0));
  }

  private static Optional<Value> value(AtomicType type, Literal<?> literal) {
    Object value = literal.value();
    if (type.kind().isInteger() || type.kind() == TypeKind.TIME) {
      return exactNumber(literal).flatMap(Literals::integer);
    } else if (type.kind() == TypeKind.DECIMAL) {
      return exactNumber(literal).flatMap(number -> decimal(type, number));
    } else if (!hasType(literal, type)) {
      return Optional.empty();
    } else if (value instanceof Boolean flag) {
      return Optional.of(Value.ofLong(flag ? 1 : 0));
    } else if (value instanceof Float number) {
      return Optional.of(Value.ofFloat(number));
    } else if (value instanceof Double number) {
      return Optional.of(Value.ofDouble(number));
    } else if (value instanceof Integer days) {
      return Optional.of(Value.ofLong(days));
    } else if (value instanceof UTF8String text) {
      return Optional.of(Value.ofBytes(text.getBytes()));
    }
    return value instanceof byte[] bytes ? Optional.of(Value.ofBytes(bytes)) : Optional.empty();
  }

  // A string type equals the plain one only under the default collation, which compares bytes.
  private static boolean hasType(Literal<?> literal, AtomicType type) {
    return literal
        .dataType()
        .equals(type.kind().isString() ? DataTypes.StringType : SparkTypes.toSpark(type));
  }

  private static Optional<BigDecimal> exactNumber(Literal<?> literal) {
    if (literal.value() instanceof Decimal decimal) {
      return Optional.of(decimal.toJavaBigDecimal());
    }
    boolean integral =
        literal.dataType() instanceof ByteType
            || literal.dataType() instanceof ShortType
            || literal.dataType() instanceof IntegerType
            || literal.dataType() instanceof LongType;
    return integral && literal.value() instanceof Number number
        ? Optional.of(BigDecimal.valueOf(number.longValue()))
        : Optional.empty();
  }

  private static Optional<Value> integer(BigDecimal number) {
    return unscaled(number, 0)
        .filter(whole -> whole.bitLength() < Long.SIZE)
        .map(whole -> Value.ofLong(whole.longValue()));
  }

  private static Optional<Value> decimal(AtomicType type, BigDecimal number) {
    return unscaled(number, type.scale())
        .filter(digits -> digits.abs().compareTo(BigInteger.TEN.pow(type.precision())) < 0)
        .map(digits -> Value.ofDecimal(type, digits));
  }

  private static Optional<BigInteger> unscaled(BigDecimal number, int scale) {
    return number.stripTrailingZeros().scale() <= scale
        ? Optional.of(number.setScale(scale, RoundingMode.UNNECESSARY).unscaledValue())
        : Optional.empty();
  }

  private static Value timestamp(AtomicType type, long micros, int nanos) {
    return Value.ofTimestamp(
        type, Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * NANOS_PER_MICRO + nanos);
  }
}
