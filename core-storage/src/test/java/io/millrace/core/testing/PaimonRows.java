package io.millrace.core.testing;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.DataGetters;
import org.apache.paimon.data.Decimal;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericMap;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.data.InternalMap;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.data.variant.Variant;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeChecks;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.DecimalType;
import org.apache.paimon.types.MultisetType;

/** Converts our types, and rows in the form of {@link Rows}, to and from Paimon's. */
public final class PaimonRows {
  private PaimonRows() {}

  public static org.apache.paimon.types.RowType toRowType(List<Field> fields) {
    return new org.apache.paimon.types.RowType(fields.stream().map(PaimonRows::toField).toList());
  }

  public static org.apache.paimon.types.DataType toType(DataType type) {
    return toNullableType(type).copy(type.nullable());
  }

  public static List<Field> fromRowType(org.apache.paimon.types.RowType type) {
    return type.getFields().stream()
        .map(
            f -> new Field(f.id(), f.name(), fromType(f.type()), f.description(), f.defaultValue()))
        .toList();
  }

  public static DataType fromType(org.apache.paimon.types.DataType type) {
    return fromNullableType(type).withNullable(type.isNullable());
  }

  public static GenericRow toRow(List<Field> fields, List<?> row) {
    return GenericRow.of(
        IntStream.range(0, fields.size())
            .mapToObj(i -> toCell(fields.get(i).type(), row.get(i)))
            .toArray());
  }

  /** One value as Paimon holds it. Paimon checks a variant's bytes; see {@link #variant}. */
  public static Object toCell(DataType type, Object cell) {
    if (cell == null) {
      return null;
    } else if (cell instanceof Value value) {
      return toAtom((AtomicType) type, value);
    }
    List<?> parts = (List<?>) cell;
    if (type instanceof ArrayType array) {
      return new GenericArray(parts.stream().map(part -> toCell(array.element(), part)).toArray());
    } else if (type instanceof MapType map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (Object part : parts) {
        List<?> entry = (List<?>) part;
        entries.put(toCell(map.key(), entry.get(0)), toCell(map.value(), entry.get(1)));
      }
      return new GenericMap(entries);
    } else if (type instanceof RowType struct) {
      return toRow(struct.fields(), parts);
    }
    return new GenericVariant(((Value) parts.get(0)).asBytes(), ((Value) parts.get(1)).asBytes());
  }

  /** A copy, so that Paimon may go on to reuse its row. */
  public static List<Object> fromRow(List<Field> fields, InternalRow row) {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> fromCell(fields.get(i).type(), row, i))
        .toList();
  }

  /** The value at one position of a Paimon row or array. */
  public static Object fromCell(DataType type, DataGetters in, int at) {
    // A number that a cast could not fit into a decimal is null only once it is asked for.
    if (in.isNullAt(at)
        || (type instanceof AtomicType decimal
            && decimal.kind() == TypeKind.DECIMAL
            && in.getDecimal(at, decimal.precision(), decimal.scale()) == null)) {
      return null;
    } else if (type instanceof AtomicType atomic) {
      return fromAtom(atomic, in, at);
    } else if (type instanceof ArrayType array) {
      return fromArray(array.element(), in.getArray(at));
    } else if (type instanceof MapType map) {
      InternalMap entries = in.getMap(at);
      List<Object> keys = fromArray(map.key(), entries.keyArray());
      List<Object> values = fromArray(map.value(), entries.valueArray());
      return IntStream.range(0, keys.size())
          .mapToObj(i -> Arrays.asList(keys.get(i), values.get(i)))
          .toList();
    } else if (type instanceof RowType struct) {
      return fromRow(struct.fields(), in.getRow(at, struct.fields().size()));
    }
    return Variants.toCell(in.getVariant(at));
  }

  /** A well-formed variant cell. */
  public static List<Object> variant(String json) {
    return Variants.parse(json);
  }

  /** Reads everything, and closes the reader. */
  public static List<List<Object>> drain(List<Field> fields, RecordReader<InternalRow> reader)
      throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    reader.forEachRemaining(row -> rows.add(fromRow(fields, row)));
    return rows;
  }

  private static DataField toField(Field field) {
    DataField plain =
        new DataField(field.id(), field.name(), toType(field.type()), field.comment());
    return field.defaultValue() == null ? plain : plain.newDefaultValue(field.defaultValue());
  }

  private static org.apache.paimon.types.DataType toNullableType(DataType type) {
    int precision = type instanceof AtomicType atomic ? atomic.precision() : 0;
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BOOLEAN();
      case TINYINT -> DataTypes.TINYINT();
      case SMALLINT -> DataTypes.SMALLINT();
      case INT -> DataTypes.INT();
      case BIGINT -> DataTypes.BIGINT();
      case FLOAT -> DataTypes.FLOAT();
      case DOUBLE -> DataTypes.DOUBLE();
      case DECIMAL -> DataTypes.DECIMAL(precision, ((AtomicType) type).scale());
      case CHAR -> DataTypes.CHAR(precision);
      case VARCHAR -> DataTypes.VARCHAR(precision);
      case BINARY -> DataTypes.BINARY(precision);
      case VARBINARY -> DataTypes.VARBINARY(precision);
      case DATE -> DataTypes.DATE();
      case TIME -> DataTypes.TIME(precision);
      case TIMESTAMP -> DataTypes.TIMESTAMP(precision);
      case TIMESTAMP_LTZ -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE(precision);
      case ARRAY -> DataTypes.ARRAY(toType(((ArrayType) type).element()));
      case MAP -> DataTypes.MAP(toType(((MapType) type).key()), toType(((MapType) type).value()));
      case MULTISET -> DataTypes.MULTISET(toType(((MapType) type).key()));
      case ROW -> toRowType(((RowType) type).fields());
      case VARIANT -> Variants.type();
    };
  }

  private static DataType fromNullableType(org.apache.paimon.types.DataType type) {
    if (type instanceof org.apache.paimon.types.ArrayType array) {
      return new ArrayType(fromType(array.getElementType()), true);
    } else if (type instanceof org.apache.paimon.types.MapType map) {
      return MapType.of(fromType(map.getKeyType()), fromType(map.getValueType()));
    } else if (type instanceof MultisetType multiset) {
      return MapType.multiset(fromType(multiset.getElementType()));
    } else if (type instanceof org.apache.paimon.types.RowType struct) {
      return new RowType(fromRowType(struct), true);
    } else if (type instanceof DecimalType decimal) {
      return AtomicType.decimal(decimal.getPrecision(), decimal.getScale());
    }
    String root = type.getTypeRoot().name();
    return switch (type.getTypeRoot()) {
      case VARIANT -> new VariantType(true);
      case INTEGER -> AtomicType.INT;
      case CHAR, VARCHAR, BINARY, VARBINARY ->
          AtomicType.of(TypeKind.valueOf(root), DataTypeChecks.getLength(type));
      case TIME_WITHOUT_TIME_ZONE ->
          AtomicType.of(TypeKind.TIME, DataTypeChecks.getPrecision(type));
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          AtomicType.of(TypeKind.TIMESTAMP, DataTypeChecks.getPrecision(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          AtomicType.of(TypeKind.TIMESTAMP_LTZ, DataTypeChecks.getPrecision(type));
      default -> AtomicType.of(TypeKind.valueOf(root), 0);
    };
  }

  private static Object toAtom(AtomicType type, Value value) {
    return switch (type.kind()) {
      case BOOLEAN -> value.asLong() != 0;
      case TINYINT -> (byte) value.asLong();
      case SMALLINT -> (short) value.asLong();
      case INT, DATE, TIME -> (int) value.asLong();
      case BIGINT -> value.asLong();
      case FLOAT -> Encodings.decodeFloat(value.asLong());
      case DOUBLE -> Encodings.decodeDouble(value.asLong());
      case DECIMAL -> Decimal.fromBigDecimal(value.asDecimal(type), type.precision(), type.scale());
      case CHAR, VARCHAR -> BinaryString.fromBytes(value.asBytes());
      case TIMESTAMP, TIMESTAMP_LTZ -> Timestamp.fromInstant(value.asInstant());
      default -> value.asBytes();
    };
  }

  private static Value fromAtom(AtomicType type, DataGetters in, int at) {
    return switch (type.kind()) {
      case BOOLEAN -> Value.ofLong(in.getBoolean(at) ? 1 : 0);
      case TINYINT -> Value.ofLong(in.getByte(at));
      case SMALLINT -> Value.ofLong(in.getShort(at));
      case INT, DATE, TIME -> Value.ofLong(in.getInt(at));
      case BIGINT -> Value.ofLong(in.getLong(at));
      case FLOAT -> Value.ofFloat(in.getFloat(at));
      case DOUBLE -> Value.ofDouble(in.getDouble(at));
      case DECIMAL ->
          Value.ofDecimal(
              type,
              in.getDecimal(at, type.precision(), type.scale()).toBigDecimal().unscaledValue());
      case CHAR, VARCHAR -> Value.ofBytes(in.getString(at).toBytes().clone());
      case TIMESTAMP, TIMESTAMP_LTZ -> {
        Timestamp time = in.getTimestamp(at, type.precision());
        yield Value.ofTimestamp(type, time.getMillisecond(), time.getNanoOfMillisecond());
      }
      default -> Value.ofBytes(in.getBinary(at).clone());
    };
  }

  private static List<Object> fromArray(DataType element, InternalArray array) {
    return IntStream.range(0, array.size()).mapToObj(i -> fromCell(element, array, i)).toList();
  }

  /** Apart from the rest, which must load with releases that have no variants. */
  private static final class Variants {
    static org.apache.paimon.types.DataType type() {
      return DataTypes.VARIANT();
    }

    static List<Object> parse(String json) {
      return toCell(GenericVariant.fromJson(json));
    }

    static List<Object> toCell(Variant variant) {
      return List.of(
          Value.ofBytes(variant.value().clone()), Value.ofBytes(variant.metadata().clone()));
    }
  }
}
