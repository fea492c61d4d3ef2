package io.millrace.core.value.vector;

/** Compares values of any type, nested ones included. */
public final class Equality {
  private Equality() {}

  /** Whether two rows of vectors of one type hold the same value. Null is the same as null. */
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
      same = isSame(list.elements(), i, other.elements(), i + shift);
    }
    return same;
  }
}
