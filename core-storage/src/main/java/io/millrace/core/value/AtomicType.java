package io.millrace.core.value;

/**
 * A type without parts. Only these can be keys and partition columns, or have statistics.
 *
 * @param precision digits of a decimal, fraction digits of a time, or length of a string or binary
 */
public record AtomicType(TypeKind kind, int precision, int scale, boolean nullable)
    implements DataType {
  public static final int UNBOUNDED = Integer.MAX_VALUE;
  public static final int MAX_LONG_DECIMAL_PRECISION = 18;
  public static final int MAX_LONG_TIMESTAMP_PRECISION = 6;

  public static final AtomicType BOOLEAN = of(TypeKind.BOOLEAN, 0);
  public static final AtomicType TINYINT = of(TypeKind.TINYINT, 0);
  public static final AtomicType SMALLINT = of(TypeKind.SMALLINT, 0);
  public static final AtomicType INT = of(TypeKind.INT, 0);
  public static final AtomicType BIGINT = of(TypeKind.BIGINT, 0);
  public static final AtomicType FLOAT = of(TypeKind.FLOAT, 0);
  public static final AtomicType DOUBLE = of(TypeKind.DOUBLE, 0);
  public static final AtomicType DATE = of(TypeKind.DATE, 0);
  public static final AtomicType STRING = of(TypeKind.VARCHAR, UNBOUNDED);
  public static final AtomicType BYTES = of(TypeKind.VARBINARY, UNBOUNDED);

  public static AtomicType of(TypeKind kind, int precision) {
    return new AtomicType(kind, precision, 0, true);
  }

  public static AtomicType decimal(int precision, int scale) {
    return new AtomicType(TypeKind.DECIMAL, precision, scale, true);
  }

  /** Whether the format allows this precision and scale. */
  public boolean isWithinLimits() {
    return switch (kind) {
      case DECIMAL -> precision >= 1 && precision <= 38 && scale >= 0 && scale <= precision;
      case CHAR, VARCHAR, BINARY, VARBINARY -> precision >= 1 && scale == 0;
      case TIME, TIMESTAMP, TIMESTAMP_LTZ -> precision >= 0 && precision <= 9 && scale == 0;
      default -> precision == 0 && scale == 0;
    };
  }

  @Override
  public Layout layout() {
    boolean bytes =
        kind.isString()
            || kind.isBinary()
            || (kind == TypeKind.DECIMAL && precision > MAX_LONG_DECIMAL_PRECISION)
            || (kind.isTimestamp() && precision > MAX_LONG_TIMESTAMP_PRECISION);
    return bytes ? Layout.BYTES : Layout.LONG;
  }

  @Override
  public AtomicType withNullable(boolean nullable) {
    return new AtomicType(kind, precision, scale, nullable);
  }

  @Override
  public AtomicType notNull() {
    return withNullable(false);
  }

  @Override
  public String toString() {
    String name =
        switch (kind) {
          case DECIMAL -> "DECIMAL(" + precision + ", " + scale + ")";
          case VARCHAR -> precision == UNBOUNDED ? "STRING" : "VARCHAR(" + precision + ")";
          case VARBINARY -> precision == UNBOUNDED ? "BYTES" : "VARBINARY(" + precision + ")";
          case CHAR, BINARY, TIME, TIMESTAMP -> kind + "(" + precision + ")";
          case TIMESTAMP_LTZ -> "TIMESTAMP(" + precision + ") WITH LOCAL TIME ZONE";
          default -> kind.name();
        };
    return nullable ? name : name + " NOT NULL";
  }
}
