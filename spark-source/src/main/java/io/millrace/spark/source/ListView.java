package io.millrace.spark.source;

import io.millrace.core.value.DataType;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.Vector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.jspecify.annotations.Nullable;

/** Arrays, and maps, whose elements are key-value structs. */
final class ListView extends ColumnView {
  private final ColumnView elements;
  private ListVector lists;

  ListView(DataType type, ColumnView elements) {
    super(type);
    this.elements = elements;
    this.lists = (ListVector) Vector.of(type);
  }

  @Override
  void bindValues(Vector vector) {
    lists = (ListVector) vector;
    elements.bind(lists.elements());
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row) ? null : new ColumnarArray(elements, lists.start(row), length(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarMap(
            elements.getChild(0), elements.getChild(1), lists.start(row), length(row));
  }

  private int length(int row) {
    return lists.end(row) - lists.start(row);
  }
}
