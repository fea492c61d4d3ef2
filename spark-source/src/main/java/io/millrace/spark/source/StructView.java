package io.millrace.spark.source;

import io.millrace.core.value.DataType;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Structs, and variants, which Spark also reads as two members: value, then metadata. */
final class StructView extends ColumnView {
  private final ColumnView[] members;

  StructView(DataType type, ColumnView[] members) {
    super(type);
    this.members = members;
  }

  @Override
  void bindValues(Vector vector) {
    for (int i = 0; i < members.length; i++) {
      members[i].bind(((StructVector) vector).member(i));
    }
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return members[ordinal];
  }
}
