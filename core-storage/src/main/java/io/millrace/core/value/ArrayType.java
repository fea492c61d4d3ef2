package io.millrace.core.value;

/** A list of elements of one type. */
public record ArrayType(DataType element, boolean nullable) implements DataType {
  @Override
  public TypeKind kind() {
    return TypeKind.ARRAY;
  }

  @Override
  public Layout layout() {
    return Layout.LIST;
  }

  @Override
  public ArrayType withNullable(boolean nullable) {
    return new ArrayType(element, nullable);
  }

  @Override
  public String toString() {
    return "ARRAY<" + element + ">" + (nullable ? "" : " NOT NULL");
  }
}
