package io.millrace.core.scan.fold;

import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.math.BigDecimal;

/**
 * {@code sum} and {@code product} of integers and floats, and {@code sum} of short decimals. Only
 * the result has to fit the column.
 */
final class LongArithmetic extends Accumulator {
  private final boolean multiplies;
  private final TypeKind kind;
  private final long max;
  private final long min;
  private long state;
  // How often, and in which direction, the state has passed the end of a long.
  private long wraps;
  private boolean stateIsNull;

  LongArithmetic(Field column, String function, boolean multiplies) {
    super(column, function);
    this.multiplies = multiplies;
    this.kind = column.type().kind();
    this.max = OverflowRisk.greatestUnscaled(column.atomicType()).longValueExact();
    this.min = kind == TypeKind.DECIMAL ? -max : -max - 1;
  }

  @Override
  void clear() {
    stateIsNull = true;
    wraps = 0;
  }

  @Override
  void set(int ref) {
    stateIsNull = isNull(ref);
    state = valueOf(ref);
    wraps = 0;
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
    } else if (wraps != 0 || state > max || state < min) {
      throw overflow(wraps != 0 ? null : BigDecimal.valueOf(state, column.atomicType().scale()));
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
    } else if (!multiplies) {
      long result = inverse ? state - operand : state + operand;
      boolean rises = inverse ? operand < 0 : operand > 0;
      if (rises ? result < state : result > state) {
        wraps += rises ? 1 : -1;
      }
      state = result;
    } else if (inverse && operand != -1) {
      state /= operand;
    } else {
      long product = state * operand;
      boolean fits = Math.multiplyHigh(state, operand) == (product >> (Long.SIZE - 1));
      wraps = (operand == 0 || (fits && wraps == 0)) ? 0 : 1;
      state = product;
    }
  }

  private double real(double left, double right, boolean inverse) {
    if (multiplies) {
      return inverse ? left / right : left * right;
    }
    return inverse ? left - right : left + right;
  }
}
