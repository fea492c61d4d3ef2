package io.millrace.core.value.vector;

/** A column of structs. Every member has a row for each struct, null where the struct is null. */
public final class StructVector extends Vector {
  private final Vector[] members;

  /** Takes empty vectors as its members. */
  public StructVector(Vector[] members) {
    this.members = members;
  }

  public int memberCount() {
    return members.length;
  }

  public Vector member(int index) {
    return members[index];
  }

  /** Takes in {@code count} structs, whose members may be appended before or after. */
  public void advance(int count) {
    reserve(count);
    size += count;
  }

  @Override
  public void clear() {
    super.clear();
    for (Vector member : members) {
      member.clear();
    }
  }

  @Override
  public void detach() {
    for (Vector member : members) {
      member.detach();
    }
  }

  @Override
  public long retainedBytes() {
    long bytes = nulls.length;
    for (Vector member : members) {
      bytes += member.retainedBytes();
    }
    return bytes;
  }

  @Override
  void grow(int capacity) {}

  @Override
  void appendEmpty(int count) {
    for (Vector member : members) {
      member.appendNulls(count);
    }
  }

  @Override
  void copyRange(Vector source, int from, int to) {
    for (int i = 0; i < members.length; i++) {
      members[i].appendRange(((StructVector) source).members[i], from, to);
    }
  }

  @Override
  void copyRows(Vector source, int[] rows, int from, int to) {
    for (int i = 0; i < members.length; i++) {
      members[i].appendRows(((StructVector) source).members[i], rows, from, to);
    }
  }

  @Override
  void retainRows(int[] rows, int count) {
    for (Vector member : members) {
      member.retain(rows, count);
    }
  }
}
