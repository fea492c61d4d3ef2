package io.millrace.core.value;

import java.util.List;
import java.util.stream.Collectors;

/** A struct of named members. */
public record RowType(List<Field> fields, boolean nullable) implements DataType {
  public RowType {
    fields = List.copyOf(fields);
  }

  @Override
  public TypeKind kind() {
    return TypeKind.ROW;
  }

  @Override
  public Layout layout() {
    return Layout.STRUCT;
  }

  @Override
  public RowType withNullable(boolean nullable) {
    return new RowType(fields, nullable);
  }

  @Override
  public String toString() {
    return fields.stream()
        .map(field -> field.name() + " " + field.type())
        .collect(Collectors.joining(", ", "ROW<", nullable ? ">" : "> NOT NULL"));
  }
}
