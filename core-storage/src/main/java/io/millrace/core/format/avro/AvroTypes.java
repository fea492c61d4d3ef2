package io.millrace.core.format.avro;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.StoredFields;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** The Avro schema that Paimon gives to some columns. */
final class AvroTypes {
  /** The most fraction digits that are stored in milliseconds. */
  static final int MAX_MILLIS_PRECISION = 3;

  private static final String TOP_RECORD = "org.apache.paimon.avro.generated.record";

  private final Set<String> recordNames = new HashSet<>();

  private AvroTypes() {}

  static Schema schema(List<Field> columns) {
    return new AvroTypes().record("", columns, TOP_RECORD);
  }

  private Schema record(String prefix, List<Field> members, String wantedName) {
    // The columns a_b and a.b would otherwise give one name to two records.
    String recordName = wantedName;
    while (!recordNames.add(recordName)) {
      recordName += "_";
    }
    List<Schema.Field> fields = new ArrayList<>();
    for (Field member : members) {
      String name = member.name();
      if (!NameValidator.UTF_VALIDATOR.validate(name).isOK()) {
        throw new MillraceException(
            ("Cannot store column '%s%s': a name in Avro has only letters, digits and underscores,"
                    + " and begins with no digit. Rename it, or use 'file.format' = 'parquet'.")
                .formatted(prefix, name));
      }
      Schema schema = of(prefix + name, member.type(), recordName + "_" + name);
      fields.add(
          new Schema.Field(
              name, schema, null, schema.isUnion() ? JsonProperties.NULL_VALUE : null));
    }
    return Schema.createRecord(recordName, null, null, false, fields);
  }

  private Schema of(String name, DataType type, String recordName) {
    Schema value;
    if (type instanceof ArrayType array) {
      value = Schema.createArray(of(name, array.element(), recordName));
    } else if (type instanceof MapType map && map.key().kind().isString()) {
      value = Schema.createMap(of(name, map.value(), recordName));
    } else if (type instanceof MapType map) {
      value = Schema.createArray(record(name + ".", entry(map).fields(), recordName));
      value.addProp(LogicalType.LOGICAL_TYPE_PROP, "map");
    } else if (type instanceof RowType row) {
      value = record(name + ".", row.fields(), recordName);
    } else if (type instanceof AtomicType atomic && isStorable(atomic)) {
      value = of(atomic);
    } else {
      throw StoredFields.unstorable(name, type, "Avro");
    }
    // Paimon takes it for granted that null is the first branch.
    return type.nullable() ? Schema.createUnion(Schema.create(Schema.Type.NULL), value) : value;
  }

  /** A map's entry as it is stored. The key of an Avro map has no room for a null. */
  static RowType entry(MapType map) {
    return map.key().kind().isString()
        ? MapType.of(map.key().notNull(), map.value()).entry()
        : map.entry();
  }

  private static boolean isStorable(AtomicType type) {
    return type.kind() == TypeKind.TIME
        ? type.precision() <= MAX_MILLIS_PRECISION
        : !type.kind().isTimestamp() || type.layout() == Layout.LONG;
  }

  private static Schema of(AtomicType type) {
    boolean isMillis = type.precision() <= MAX_MILLIS_PRECISION;
    return switch (type.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case TINYINT, SMALLINT, INT -> Schema.create(Schema.Type.INT);
      case BIGINT -> Schema.create(Schema.Type.LONG);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case CHAR, VARCHAR -> Schema.create(Schema.Type.STRING);
      case BINARY, VARBINARY -> Schema.create(Schema.Type.BYTES);
      case DECIMAL -> of(LogicalTypes.decimal(type.precision(), type.scale()), Schema.Type.BYTES);
      case DATE -> of(LogicalTypes.date(), Schema.Type.INT);
      case TIME -> of(LogicalTypes.timeMillis(), Schema.Type.INT);
      // Paimon uses these two the other way round from Avro's meaning.
      case TIMESTAMP ->
          of(
              isMillis ? LogicalTypes.timestampMillis() : LogicalTypes.timestampMicros(),
              Schema.Type.LONG);
      case TIMESTAMP_LTZ ->
          of(
              isMillis ? LogicalTypes.localTimestampMillis() : LogicalTypes.localTimestampMicros(),
              Schema.Type.LONG);
      default -> throw new IllegalArgumentException(type + " is not atomic");
    };
  }

  private static Schema of(LogicalType meaning, Schema.Type form) {
    return meaning.addToSchema(Schema.create(form));
  }
}
