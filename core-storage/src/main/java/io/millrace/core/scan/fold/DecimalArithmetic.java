package io.millrace.core.scan.fold;

import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * {@code product} of decimals, and {@code sum} of wide ones. Only the result has to fit the column.
 */
final class DecimalArithmetic extends Accumulator {
  // Keeps a product that runs away from taking ever longer.
  private static final int MAX_DIGITS = 400;

  private final boolean multiplies;
  private final AtomicType type;
  private @Nullable BigDecimal state;

  DecimalArithmetic(Field column, String function, boolean multiplies) {
    super(column, function);
    this.multiplies = multiplies;
    this.type = column.atomicType();
  }

  @Override
  void clear() {
    state = null;
  }

  @Override
  void set(int ref) {
    state = valueOf(ref);
  }

  @Override
  void add(int ref) {
    BigDecimal value = valueOf(ref);
    if (value != null) {
      state =
          state == null ? value : multiplies ? rounded(state.multiply(value)) : state.add(value);
    }
  }

  @Override
  void addBefore(int ref) {
    add(ref);
  }

  @Override
  void retract(int ref) {
    BigDecimal value = valueOf(ref);
    if (value != null && !multiplies) {
      state = state == null ? value.negate() : state.subtract(value);
    } else if (value != null && state != null) {
      state = rounded(state.divide(value));
    }
  }

  @Override
  void emit(Vector out) {
    if (state != null && state.precision() > type.precision()) {
      throw overflow(state);
    }
    ((FlatVector) out)
        .appendRepeated(state == null ? null : Value.ofDecimal(type, state.unscaledValue()), 1);
  }

  private @Nullable BigDecimal valueOf(int ref) {
    Value value = ((FlatVector) sources[Refs.chunk(ref)]).valueAt(Refs.row(ref));
    return value == null ? null : value.asDecimal(type);
  }

  private BigDecimal rounded(BigDecimal exact) {
    if (exact.precision() > MAX_DIGITS) {
      throw overflow(null);
    }
    return exact.setScale(type.scale(), RoundingMode.HALF_UP);
  }
}
