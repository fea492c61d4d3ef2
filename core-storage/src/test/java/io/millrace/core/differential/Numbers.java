package io.millrace.core.differential;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;

/** The model's arithmetic, in a column's own type. Histories are drawn not to overflow. */
final class Numbers {
  private Numbers() {}

  static Value of(DataType type, double number) {
    return switch (type.kind()) {
      case FLOAT -> Value.ofFloat((float) number);
      case DOUBLE -> Value.ofDouble(number);
      default -> round((AtomicType) type, BigDecimal.valueOf(number));
    };
  }

  static Value add(DataType type, Object a, Object b) {
    return apply((AtomicType) type, a, b, Double::sum, BigDecimal::add);
  }

  static Value subtract(DataType type, Object a, Object b) {
    return apply((AtomicType) type, a, b, (x, y) -> x - y, BigDecimal::subtract);
  }

  static Value multiply(DataType type, Object a, Object b) {
    return apply((AtomicType) type, a, b, (x, y) -> x * y, BigDecimal::multiply);
  }

  static Value divide(DataType type, Object a, Object b) {
    return apply(
        (AtomicType) type,
        a,
        b,
        (x, y) -> x / y,
        type.kind().isInteger() ? BigDecimal::divideToIntegralValue : BigDecimal::divide);
  }

  static Value widen(AtomicType from, AtomicType to, Value value) {
    return to.kind().isFloatingPoint()
        ? of(to, real(from, value))
        : round(to, value.asDecimal(from));
  }

  private static Value apply(
      AtomicType type,
      Object a,
      Object b,
      DoubleBinaryOperator onReals,
      BinaryOperator<BigDecimal> exactly) {
    return type.kind().isFloatingPoint()
        ? of(type, onReals.applyAsDouble(real(type, (Value) a), real(type, (Value) b)))
        : round(type, exactly.apply(((Value) a).asDecimal(type), ((Value) b).asDecimal(type)));
  }

  private static double real(AtomicType type, Value value) {
    return switch (type.kind()) {
      case FLOAT -> Encodings.decodeFloat(value.asLong());
      case DOUBLE -> Encodings.decodeDouble(value.asLong());
      default -> (double) value.asLong();
    };
  }

  private static Value round(AtomicType type, BigDecimal number) {
    RoundingMode mode = type.kind().isInteger() ? RoundingMode.DOWN : RoundingMode.HALF_UP;
    return Value.ofDecimal(type, number.setScale(type.scale(), mode).unscaledValue());
  }
}
