package io.millrace.core.scan.fold;

import io.millrace.core.MillraceException;
import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Vector;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The state of one column while the records of one key are folded. Records come as {@link Refs}.
 */
abstract class Accumulator {
  final Field column;
  final String function;

  /** The column in each chunk. */
  Vector[] sources = new Vector[0];

  Accumulator(Field column, String function) {
    this.column = column;
    this.function = function;
  }

  /** Starts on a new key. */
  void reset() {
    clear();
  }

  /** Makes the state null. */
  abstract void clear();

  /** Makes the state a record's value. */
  abstract void set(int ref);

  abstract void add(int ref);

  /** Adds a value as though it had come before all that the state holds. */
  abstract void addBefore(int ref);

  void retract(int ref) {
    throw new MillraceException(
        ("Cannot retract a value from column '%1$s': the function %2$s has no way to. Set"
                + " 'fields.%1$s.ignore-retract' = 'true' to leave the column unchanged instead.")
            .formatted(column.name(), function));
  }

  /** Appends the state to the result, at the latest when {@link #flush} is called. */
  abstract void emit(Vector out);

  void flush(Vector out) {}

  final boolean isNull(int ref) {
    return sources[Refs.chunk(ref)].isNull(Refs.row(ref));
  }

  /** {@link Folder} adds the key and the column. */
  static ArithmeticException overflow(@Nullable BigDecimal result) {
    return new ArithmeticException(
        "the result%s overflows it".formatted(result == null ? "" : " " + result.toPlainString()));
  }
}
