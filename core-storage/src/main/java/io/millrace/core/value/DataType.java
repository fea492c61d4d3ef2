package io.millrace.core.value;

import java.io.Serializable;

/** The type of a column or of a part of one. {@code toString} gives its SQL spelling. */
public interface DataType extends Serializable {
  TypeKind kind();

  Layout layout();

  boolean nullable();

  DataType withNullable(boolean nullable);

  default DataType notNull() {
    return withNullable(false);
  }
}
