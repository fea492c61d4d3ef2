package io.millrace.core.scan.fold;

import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Folds by functions of whole values, for the types and functions with no primitive loop. */
final class ValueAccumulator extends Accumulator {
  private final Operator addition;
  private final @Nullable Operator retraction;
  private @Nullable Value state;

  ValueAccumulator(
      Field column, String function, Operator addition, @Nullable Operator retraction) {
    super(column, function);
    this.addition = addition;
    this.retraction = retraction;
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
    state = apply(addition, state, valueOf(ref));
  }

  @Override
  void addBefore(int ref) {
    state = apply(addition, valueOf(ref), state);
  }

  @Override
  void retract(int ref) {
    if (retraction == null) {
      super.retract(ref);
    } else {
      state = apply(retraction, state, valueOf(ref));
    }
  }

  @Override
  void emit(Vector out) {
    ((FlatVector) out).appendRepeated(state, 1);
  }

  private @Nullable Value valueOf(int ref) {
    return ((FlatVector) sources[Refs.chunk(ref)]).valueAt(Refs.row(ref));
  }

  private @Nullable Value apply(Operator operator, @Nullable Value left, @Nullable Value right) {
    try {
      return right == null ? left : operator.apply(left, right);
    } catch (IOException | RuntimeException e) {
      throw failure(String.valueOf(e.getMessage()), e);
    }
  }

  /** Combines a state with a value. A null value leaves every state as it is. */
  interface Operator {
    @Nullable Value apply(@Nullable Value state, Value value) throws IOException;
  }
}
