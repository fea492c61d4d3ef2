package io.millrace.core.format.orc;

import io.millrace.core.format.file.StoredFields;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import java.util.List;
import org.apache.orc.TypeDescription;

/** Which ORC type holds which type of the table. */
final class OrcTypes {
  private static final String ID_ATTRIBUTE = "paimon.id";

  private OrcTypes() {}

  /** The schema that Paimon gives to a file of these columns. */
  static TypeDescription schema(List<Field> columns) {
    return struct("", columns);
  }

  /** Refuses to read a stored type as one whose values it does not hold. */
  static void requireMatch(Location file, String name, DataType type, TypeDescription stored) {
    TypeKind kind = type.kind();
    boolean matches =
        switch (stored.getCategory()) {
          case BOOLEAN -> kind == TypeKind.BOOLEAN;
          case BYTE, SHORT, INT, LONG -> kind.isInteger() || kind == TypeKind.TIME;
          case FLOAT -> kind.isFloatingPoint();
          case DOUBLE -> kind == TypeKind.DOUBLE;
          case STRING, CHAR, VARCHAR, BINARY -> kind.isString() || kind.isBinary();
          case DATE -> kind == TypeKind.DATE;
          case TIMESTAMP, TIMESTAMP_INSTANT -> kind.isTimestamp();
          case DECIMAL ->
              kind == TypeKind.DECIMAL
                  && stored.getScale() == ((AtomicType) type).scale()
                  && stored.getPrecision() <= ((AtomicType) type).precision();
          case LIST -> type instanceof ArrayType;
          case MAP -> type instanceof MapType;
          case STRUCT -> type instanceof RowType;
          default -> false;
        };
    if (!matches) {
      throw StoredFields.mismatch(file, name, type, stored.toString());
    }
  }

  private static TypeDescription struct(String prefix, List<Field> fields) {
    TypeDescription struct = TypeDescription.createStruct();
    for (Field field : fields) {
      FieldNames.add(
          struct, field.name(), of(prefix + field.name(), field.type(), field.id(), 0, false));
    }
    return struct;
  }

  private static TypeDescription of(
      String name, DataType type, int fieldId, int depth, boolean isMapKey) {
    TypeDescription stored;
    if (type instanceof AtomicType atomic) {
      stored = of(atomic);
    } else if (type instanceof ArrayType array) {
      stored = TypeDescription.createList(of(name, array.element(), fieldId, depth + 1, false));
    } else if (type instanceof MapType map) {
      stored =
          TypeDescription.createMap(
              of(name, map.key(), fieldId, depth + 1, true),
              of(name, map.value(), fieldId, depth + 1, false));
    } else if (type instanceof RowType row) {
      stored = struct(name + ".", row.fields());
    } else {
      throw StoredFields.unstorable(name, type, "ORC");
    }
    return stored.setAttribute(
        ID_ATTRIBUTE, Integer.toString(StoredFields.id(fieldId, depth, isMapKey)));
  }

  private static TypeDescription of(AtomicType type) {
    return switch (type.kind()) {
      case BOOLEAN -> TypeDescription.createBoolean();
      case TINYINT -> TypeDescription.createByte();
      case SMALLINT -> TypeDescription.createShort();
      case INT, TIME -> TypeDescription.createInt();
      case BIGINT -> TypeDescription.createLong();
      case FLOAT -> TypeDescription.createFloat();
      case DOUBLE -> TypeDescription.createDouble();
      case DECIMAL ->
          TypeDescription.createDecimal().withScale(type.scale()).withPrecision(type.precision());
      case CHAR -> TypeDescription.createChar().withMaxLength(type.precision());
      case VARCHAR ->
          type.precision() == AtomicType.UNBOUNDED
              ? TypeDescription.createString()
              : TypeDescription.createVarchar().withMaxLength(type.precision());
      case BINARY, VARBINARY -> TypeDescription.createBinary();
      case DATE -> TypeDescription.createDate();
      case TIMESTAMP -> TypeDescription.createTimestamp();
      case TIMESTAMP_LTZ -> TypeDescription.createTimestampInstant();
      default -> throw new IllegalArgumentException(type + " is not atomic");
    };
  }
}
