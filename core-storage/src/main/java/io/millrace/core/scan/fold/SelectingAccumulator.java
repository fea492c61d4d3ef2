package io.millrace.core.scan.fold;

import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Vector;
import java.util.Arrays;

/** Folds by choosing one record's value, which is copied only once all keys are decided. */
final class SelectingAccumulator extends Accumulator {
  private final Rule rule;
  private int state = Refs.NULL;
  private boolean fired;
  private int[] picked = new int[256];
  private int pickedCount;

  SelectingAccumulator(Field column, String function, Rule rule) {
    super(column, function);
    this.rule = rule;
  }

  @Override
  void reset() {
    state = Refs.NULL;
    fired = false;
  }

  @Override
  void clear() {
    state = Refs.NULL;
  }

  @Override
  void set(int ref) {
    state = orNull(ref);
  }

  @Override
  void add(int ref) {
    state = pick(state, orNull(ref));
  }

  @Override
  void addBefore(int ref) {
    state = pick(orNull(ref), state);
  }

  @Override
  void retract(int ref) {
    if (rule != Rule.LAST && rule != Rule.LAST_NON_NULL) {
      super.retract(ref);
    } else if (rule == Rule.LAST || !isNull(ref)) {
      state = Refs.NULL;
    }
  }

  @Override
  void emit(Vector out) {
    if (pickedCount == picked.length) {
      picked = Arrays.copyOf(picked, 2 * pickedCount);
    }
    picked[pickedCount++] = state;
  }

  @Override
  void flush(Vector out) {
    Refs.gatherOrNull(sources, picked, pickedCount, out);
    pickedCount = 0;
  }

  private int orNull(int ref) {
    return isNull(ref) ? Refs.NULL : ref;
  }

  private int pick(int earlier, int later) {
    return switch (rule) {
      case LAST -> later;
      case LAST_NON_NULL -> later == Refs.NULL ? earlier : later;
      case FIRST, FIRST_NON_NULL -> {
        boolean fires = !fired && (rule == Rule.FIRST || later != Refs.NULL);
        fired |= fires;
        yield fires ? later : earlier;
      }
      case MIN, MAX -> {
        if (earlier == Refs.NULL || later == Refs.NULL) {
          yield earlier == Refs.NULL ? later : earlier;
        }
        yield (Refs.compare(sources, earlier, later) < 0) == (rule == Rule.MIN) ? earlier : later;
      }
    };
  }

  enum Rule {
    LAST,
    LAST_NON_NULL,
    FIRST,
    FIRST_NON_NULL,
    MIN,
    MAX
  }
}
