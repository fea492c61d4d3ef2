package io.millrace.spark.source;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.VariantType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** Converts between the format's column types and Spark's. */
public final class SparkTypes {
  private static final int MICROS = 6;
  private static final Map<org.apache.spark.sql.types.DataType, DataType> PLAIN_TYPES =
      Map.ofEntries(
          Map.entry(DataTypes.BooleanType, AtomicType.BOOLEAN),
          Map.entry(DataTypes.ByteType, AtomicType.TINYINT),
          Map.entry(DataTypes.ShortType, AtomicType.SMALLINT),
          Map.entry(DataTypes.IntegerType, AtomicType.INT),
          Map.entry(DataTypes.LongType, AtomicType.BIGINT),
          Map.entry(DataTypes.FloatType, AtomicType.FLOAT),
          Map.entry(DataTypes.DoubleType, AtomicType.DOUBLE),
          Map.entry(DataTypes.StringType, AtomicType.STRING),
          Map.entry(DataTypes.BinaryType, AtomicType.BYTES),
          Map.entry(DataTypes.DateType, AtomicType.DATE),
          Map.entry(DataTypes.TimestampType, AtomicType.of(TypeKind.TIMESTAMP_LTZ, MICROS)),
          Map.entry(DataTypes.TimestampNTZType, AtomicType.of(TypeKind.TIMESTAMP, MICROS)),
          Map.entry(DataTypes.VariantType, new VariantType(true)));

  private int nextFieldId;

  private SparkTypes() {}

  /** A column's name as Spark's parser takes it, whatever characters it has. */
  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static StructType toSpark(List<Field> fields) {
    return new StructType(fields.stream().map(SparkTypes::toSpark).toArray(StructField[]::new));
  }

  /** Keeps CHAR and VARCHAR, which makes Spark's analyzer pad values and check their lengths. */
  public static org.apache.spark.sql.types.DataType toSpark(DataType type) {
    if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(toSpark(array.element()), array.element().nullable());
    } else if (type instanceof MapType map) {
      return DataTypes.createMapType(
          toSpark(map.key()), toSpark(map.value()), map.value().nullable());
    } else if (type instanceof RowType row) {
      return toSpark(row.fields());
    }
    return type instanceof AtomicType atomic ? atomicToSpark(atomic) : DataTypes.VariantType;
  }

  /** Gives every field an id of its own, and refuses a type that the format lacks. */
  public static List<Field> fromSpark(StructType schema) {
    return new SparkTypes().fields(schema, "");
  }

  private static StructField toSpark(Field field) {
    StructField converted =
        new StructField(
            field.name(), toSpark(field.type()), field.type().nullable(), Metadata.empty());
    return field.comment() == null ? converted : converted.withComment(field.comment());
  }

  private static org.apache.spark.sql.types.DataType atomicToSpark(AtomicType type) {
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case TINYINT -> DataTypes.ByteType;
      case SMALLINT -> DataTypes.ShortType;
      case INT, TIME -> DataTypes.IntegerType;
      case BIGINT -> DataTypes.LongType;
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case DECIMAL -> DataTypes.createDecimalType(type.precision(), type.scale());
      case CHAR -> DataTypes.createCharType(type.precision());
      case VARCHAR ->
          type.precision() == AtomicType.UNBOUNDED
              ? DataTypes.StringType
              : DataTypes.createVarcharType(type.precision());
      case BINARY, VARBINARY -> DataTypes.BinaryType;
      case DATE -> DataTypes.DateType;
      case TIMESTAMP -> DataTypes.TimestampNTZType;
      case TIMESTAMP_LTZ -> DataTypes.TimestampType;
      case ARRAY, MAP, MULTISET, ROW, VARIANT ->
          throw new IllegalArgumentException("Not an atomic type: " + type);
    };
  }

  private List<Field> fields(StructType struct, String pathPrefix) {
    List<Field> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      int id = nextFieldId++;
      DataType type = type(field.dataType(), pathPrefix + field.name());
      String comment = field.getComment().isDefined() ? field.getComment().get() : null;
      fields.add(new Field(id, field.name(), type.withNullable(field.nullable()), comment, null));
    }
    return List.copyOf(fields);
  }

  private DataType type(org.apache.spark.sql.types.DataType type, String path) {
    if (type instanceof org.apache.spark.sql.types.ArrayType array) {
      DataType element = type(array.elementType(), path + ".element");
      return new ArrayType(element.withNullable(array.containsNull()), true);
    } else if (type instanceof org.apache.spark.sql.types.MapType map) {
      return MapType.of(
          type(map.keyType(), path + ".key").notNull(),
          type(map.valueType(), path + ".value").withNullable(map.valueContainsNull()));
    } else if (type instanceof StructType struct && struct.fields().length > 0) {
      return new RowType(fields(struct, path + "."), true);
    } else if (type instanceof DecimalType decimal && decimal.scale() >= 0) {
      return AtomicType.decimal(decimal.precision(), decimal.scale());
    } else if (type instanceof CharType text && text.length() > 0 && text.isUTF8BinaryCollation()) {
      return AtomicType.of(TypeKind.CHAR, text.length());
    } else if (type instanceof VarcharType text
        && text.length() > 0
        && text.isUTF8BinaryCollation()) {
      return AtomicType.of(TypeKind.VARCHAR, text.length());
    }
    DataType plain = PLAIN_TYPES.get(type);
    if (plain == null) {
      throw new UnsupportedFeatureException(
          "store column '" + path + "'",
          "the type " + type.sql() + ", which the table format lacks",
          "Cast the column to another type, or leave it out.");
    }
    return plain;
  }
}
