package io.millrace.core.value;

import java.util.List;

/** A map, or a multiset: a map from each element to its count. */
public record MapType(TypeKind kind, DataType key, DataType value, boolean nullable)
    implements DataType {
  public static MapType of(DataType key, DataType value) {
    return new MapType(TypeKind.MAP, key, value, true);
  }

  public static MapType multiset(DataType element) {
    return new MapType(TypeKind.MULTISET, element, AtomicType.INT.notNull(), true);
  }

  /** The struct that holds one entry in memory. */
  public RowType entry() {
    return new RowType(List.of(new Field(0, "key", key), new Field(1, "value", value)), false);
  }

  @Override
  public Layout layout() {
    return Layout.LIST;
  }

  @Override
  public MapType withNullable(boolean nullable) {
    return new MapType(kind, key, value, nullable);
  }

  @Override
  public String toString() {
    String parts = kind == TypeKind.MULTISET ? key.toString() : key + ", " + value;
    return kind + "<" + parts + ">" + (nullable ? "" : " NOT NULL");
  }
}
