package io.millrace.core.format.arrow;

import io.millrace.core.format.log.LogSchema;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.MapType;
import io.millrace.core.value.TypeKind;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** The Arrow type of each column type, and the buffers that it takes. */
final class ArrowTypes {
  static final int DECIMAL_BYTES = 16;

  private ArrowTypes() {}

  static Schema schema(List<Field> columns) {
    return new Schema(columns.stream().map(column -> field(column.name(), column.type())).toList());
  }

  /** Arrow's nanoseconds span only 584 years, so such a column is a struct of two numbers. */
  static boolean isNanoTimestamp(DataType type) {
    return type.kind().isTimestamp() && type.layout() == Layout.BYTES;
  }

  /**
   * The bytes of a value of a type of fixed width, other than a boolean or nanosecond timestamp.
   */
  static int width(TypeKind kind) {
    return switch (kind) {
      case TINYINT -> Byte.BYTES;
      case SMALLINT -> Short.BYTES;
      case INT, FLOAT, DATE, TIME -> Integer.BYTES;
      case DECIMAL -> DECIMAL_BYTES;
      default -> Long.BYTES;
    };
  }

  /** The buffers of a column in a record batch, those of its parts included. */
  static int bufferCount(DataType type) {
    return switch (type.layout()) {
      case LONG -> 2;
      case BYTES -> isNanoTimestamp(type) ? 5 : type.kind() == TypeKind.DECIMAL ? 2 : 3;
      case LIST -> 2 + bufferCount(LogSchema.element(type));
      case STRUCT -> 1 + bufferCount(LogSchema.members(type));
    };
  }

  static int bufferCount(List<Field> fields) {
    int count = 0;
    for (Field field : fields) {
      count += bufferCount(field.type());
    }
    return count;
  }

  private static org.apache.arrow.vector.types.pojo.Field field(String name, DataType type) {
    if (type instanceof ArrayType array) {
      return field(
          name, type.nullable(), new ArrowType.List(), List.of(field("item", array.element())));
    } else if (type instanceof MapType map) {
      var pair = List.of(field("key", map.key().notNull()), field("value", map.value()));
      return field(
          name,
          type.nullable(),
          new ArrowType.Map(false),
          List.of(field("entries", false, new ArrowType.Struct(), pair)));
    } else if (isNanoTimestamp(type)) {
      var parts =
          List.of(
              field("millis", false, timestamp(type, TimeUnit.MILLISECOND), List.of()),
              field("nanos", AtomicType.INT.notNull()));
      return field(name, type.nullable(), new ArrowType.Struct(), parts);
    } else if (type instanceof AtomicType atomic) {
      return field(name, type.nullable(), atom(atomic), List.of());
    }
    // The members of a null struct are null.
    var members =
        LogSchema.members(type).stream()
            .map(
                each ->
                    field(
                        each.name(),
                        each.type().withNullable(each.type().nullable() || type.nullable())))
            .toList();
    return field(name, type.nullable(), new ArrowType.Struct(), members);
  }

  private static org.apache.arrow.vector.types.pojo.Field field(
      String name,
      boolean nullable,
      ArrowType type,
      List<org.apache.arrow.vector.types.pojo.Field> children) {
    return new org.apache.arrow.vector.types.pojo.Field(
        name, new FieldType(nullable, type, null), children);
  }

  private static ArrowType atom(AtomicType type) {
    return switch (type.kind()) {
      case BOOLEAN -> new ArrowType.Bool();
      case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
      case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
      case DECIMAL ->
          new ArrowType.Decimal(type.precision(), type.scale(), DECIMAL_BYTES * Byte.SIZE);
      case CHAR, VARCHAR -> new ArrowType.Utf8();
      case BINARY, VARBINARY -> new ArrowType.Binary();
      case DATE -> new ArrowType.Date(DateUnit.DAY);
      case TIME -> new ArrowType.Time(TimeUnit.MILLISECOND, Integer.SIZE);
      case TIMESTAMP, TIMESTAMP_LTZ -> timestamp(type, TimeUnit.MICROSECOND);
      default -> new ArrowType.Int(width(type.kind()) * Byte.SIZE, true);
    };
  }

  private static ArrowType timestamp(DataType type, TimeUnit unit) {
    return new ArrowType.Timestamp(unit, type.kind() == TypeKind.TIMESTAMP_LTZ ? "UTC" : null);
  }
}
