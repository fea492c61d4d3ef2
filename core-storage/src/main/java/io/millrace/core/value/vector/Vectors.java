package io.millrace.core.value.vector;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.VariantType;
import java.util.List;

/** Makes and compares vectors of any type, nested ones included. */
public final class Vectors {
  private Vectors() {}

  public static Vector of(DataType type) {
    if (type instanceof ArrayType array) {
      return new ListVector(of(array.element()), false);
    } else if (type instanceof MapType map) {
      return new ListVector(of(map.entry()), true);
    } else if (type instanceof RowType row) {
      return new StructVector(of(row.fields()));
    } else if (type instanceof VariantType) {
      return new StructVector(of(VariantType.MEMBERS));
    }
    return type.layout() == Layout.LONG ? new LongVector() : new BytesVector();
  }

  public static Vector[] of(List<Field> fields) {
    return fields.stream().map(field -> of(field.type())).toArray(Vector[]::new);
  }

  /** Whether all the columns take one slot for each row, and nothing else. */
  public static boolean areNumbers(List<Field> fields) {
    return fields.stream()
        .allMatch(field -> field.type() instanceof AtomicType type && type.layout() == Layout.LONG);
  }

  /**
   * Whether two rows of vectors of one type hold the same value. Null is the same as null, and a
   * map in any order.
   */
  public static boolean isSame(Vector left, int row, Vector right, int otherRow) {
    if (left.isNull(row) || right.isNull(otherRow)) {
      return left.isNull(row) == right.isNull(otherRow);
    } else if (left instanceof FlatVector flat) {
      return flat.compare(row, (FlatVector) right, otherRow) == 0;
    } else if (left instanceof StructVector struct) {
      boolean same = true;
      for (int i = 0; same && i < struct.memberCount(); i++) {
        same = isSame(struct.member(i), row, ((StructVector) right).member(i), otherRow);
      }
      return same;
    }
    ListVector list = (ListVector) left;
    ListVector other = (ListVector) right;
    int shift = other.start(otherRow) - list.start(row);
    boolean same = other.end(otherRow) - list.end(row) == shift;
    for (int i = list.start(row); same && i < list.end(row); i++) {
      same =
          isSame(list.elements(), i, other.elements(), i + shift)
              || (list.isMap() && contains(other, otherRow, list.elements(), i));
    }
    return same;
  }

  private static boolean contains(ListVector list, int row, Vector elements, int element) {
    boolean isFound = false;
    for (int i = list.start(row); !isFound && i < list.end(row); i++) {
      isFound = isSame(elements, element, list.elements(), i);
    }
    return isFound;
  }
}
