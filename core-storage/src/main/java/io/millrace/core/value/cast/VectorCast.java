package io.millrace.core.value.cast;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import java.util.Optional;

/** Converts whole vectors from one type to another. It has no state. */
public interface VectorCast {
  /**
   * Fills the empty vector {@code out} from every row of {@code in}.
   *
   * @throws CastException if a value cannot be converted
   */
  void apply(Vector in, Vector out);

  /**
   * The cast between two types, whose structs have their members in the same order. Empty if a
   * vector of the one type serves as it is for the other.
   *
   * @throws UnsupportedOperationException if the format defines no such cast
   */
  static Optional<VectorCast> between(DataType from, DataType to) {
    if (to instanceof AtomicType target && from instanceof AtomicType source) {
      return source.notNull().equals(target.notNull())
          ? Optional.empty()
          : Widening.between(source, target)
              .map(WideningLoops::of)
              .orElseGet(() -> Optional.of(byValue(ValueCasts.between(source, target))));
    }
    return NestedCasts.between(from, to);
  }

  private static VectorCast byValue(ValueCasts.ValueCast cast) {
    return (in, out) -> {
      for (int row = 0; row < in.size(); row++) {
        Value value = ((FlatVector) in).valueAt(row);
        ((FlatVector) out).appendRepeated(value == null ? null : cast.apply(value), 1);
      }
    };
  }
}
