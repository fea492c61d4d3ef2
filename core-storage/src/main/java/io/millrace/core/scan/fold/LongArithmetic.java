package io.millrace.core.scan.fold;

import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.math.BigInteger;

/** {@code sum} and {@code product} of integers and floats, and {@code sum} of short decimals. */
final class LongArithmetic extends Accumulator {
  private final boolean multiplies;
  private final TypeKind kind;
  private final long max;
  private long state;
  private boolean stateIsNull;

  LongArithmetic(Field column, String function, boolean multiplies) {
    super(column, function);
    this.multiplies = multiplies;
    this.kind = column.type().kind();
    this.max =
        switch (kind) {
          case TINYINT -> Byte.MAX_VALUE;
          case SMALLINT -> Short.MAX_VALUE;
          case INT -> Integer.MAX_VALUE;
          case DECIMAL -> BigInteger.TEN.pow(column.atomicType().precision()).longValueExact() - 1;
          default -> Long.MAX_VALUE;
        };
  }

  @Override
  void clear() {
    stateIsNull = true;
  }

  @Override
  void set(int ref) {
    stateIsNull = isNull(ref);
    state = valueOf(ref);
  }

  @Override
  void add(int ref) {
    if (stateIsNull) {
      set(ref);
    } else if (!isNull(ref)) {
      apply(valueOf(ref), false);
    }
  }

  @Override
  void addBefore(int ref) {
    add(ref);
  }

  @Override
  void retract(int ref) {
    if (isNull(ref) || (stateIsNull && multiplies)) {
      return;
    }
    if (stateIsNull) {
      // Subtracting from -0.0, which is encoded as -1, negates a float exactly.
      state = kind.isFloatingPoint() ? -1 : 0;
      stateIsNull = false;
    }
    apply(valueOf(ref), true);
  }

  @Override
  void emit(Vector out) {
    if (stateIsNull) {
      out.appendNull();
    } else {
      ((LongVector) out).append(state);
    }
  }

  private long valueOf(int ref) {
    return ((LongVector) sources[Refs.chunk(ref)]).get(Refs.row(ref));
  }

  private void apply(long operand, boolean inverse) {
    if (kind == TypeKind.DOUBLE) {
      double result = real(Encodings.decodeDouble(state), Encodings.decodeDouble(operand), inverse);
      state = Encodings.encodeDouble(result);
    } else if (kind == TypeKind.FLOAT) {
      // A double holds the result precisely enough for one rounding to give the float's.
      double result = real(Encodings.decodeFloat(state), Encodings.decodeFloat(operand), inverse);
      state = Encodings.encodeFloat((float) result);
    } else if (kind == TypeKind.DECIMAL) {
      state = inverse ? state - operand : state + operand;
      stateIsNull = Math.abs(state) > max;
    } else {
      state = integer(state, operand, inverse);
    }
  }

  private double real(double left, double right, boolean inverse) {
    if (multiplies) {
      return inverse ? left / right : left * right;
    }
    return inverse ? left - right : left + right;
  }

  private long integer(long left, long right, boolean inverse) {
    try {
      long result;
      if (!multiplies) {
        result = inverse ? Math.subtractExact(left, right) : Math.addExact(left, right);
      } else {
        result = !inverse || right == -1 ? Math.multiplyExact(left, right) : left / right;
      }
      if (result > max || result < -max - 1) {
        throw new ArithmeticException("overflow");
      }
      return result;
    } catch (ArithmeticException e) {
      throw failure("%s with %d and %d".formatted(e.getMessage(), left, right), e);
    }
  }
}
