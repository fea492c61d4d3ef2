package io.millrace.core.value;

import java.util.List;

/** Semi-structured data in the Variant binary encoding, which the engine passes through unread. */
public record VariantType(boolean nullable) implements DataType {
  /** The members that hold a variant, in memory and in files. */
  public static final List<Field> MEMBERS =
      List.of(
          new Field(0, "value", AtomicType.BYTES.notNull()),
          new Field(1, "metadata", AtomicType.BYTES.notNull()));

  @Override
  public TypeKind kind() {
    return TypeKind.VARIANT;
  }

  @Override
  public Layout layout() {
    return Layout.STRUCT;
  }

  @Override
  public VariantType withNullable(boolean nullable) {
    return new VariantType(nullable);
  }

  @Override
  public String toString() {
    return nullable ? "VARIANT" : "VARIANT NOT NULL";
  }
}
