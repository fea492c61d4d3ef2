package io.millrace.core.format.orc;

import static io.millrace.core.io.codec.FormatException.decoding;

import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.io.InputFile;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import java.util.ArrayList;
import java.util.List;
import org.apache.orc.TypeDescription;

/** Finds the table types for the columns of another program's ORC file. */
public final class OrcColumns {
  private static final int MICROS = 6;
  private static final String SPARK_TYPE = "spark.sql.catalyst.type";
  private static final List<String> OF_TRANSACTIONS =
      List.of("operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row");

  private final Location file;
  private boolean isPortable = true;

  private OrcColumns(Location file) {
    this.file = file;
  }

  /** The calendar that a footer names is not believed: Paimon's, for one, is wrong. */
  public static ForeignColumns of(InputFile input) {
    TypeDescription schema;
    try (OpenOrcFile stored = decoding(input.location(), () -> new OpenOrcFile(input))) {
      schema = stored.schema();
    }
    List<String> names = schema.getFieldNames();
    if (names.equals(OF_TRANSACTIONS)) {
      throw ForeignColumns.refusal(
          input.location(), "it holds the changes of a transactional Hive table");
    } else if (!names.isEmpty() && names.stream().allMatch(name -> name.matches("_col\\d+"))) {
      throw ForeignColumns.refusal(
          input.location(), "only Hive's metastore has the names of its columns");
    }
    OrcColumns columns = new OrcColumns(input.location());
    List<Field> fields = columns.members(schema, "");
    return new ForeignColumns(fields, columns.isPortable, true, true);
  }

  private List<Field> members(TypeDescription struct, String prefix) {
    List<Field> fields = new ArrayList<>();
    for (String name : struct.getFieldNames()) {
      isPortable &= !FieldNames.needsQuotes(name);
      fields.add(
          ForeignColumns.field(name, type(struct.getChildren().get(fields.size()), prefix + name)));
    }
    return fields;
  }

  private DataType type(TypeDescription stored, String path) {
    return switch (stored.getCategory()) {
      case BOOLEAN -> AtomicType.BOOLEAN;
      case BYTE -> AtomicType.TINYINT;
      case SHORT -> AtomicType.SMALLINT;
      case INT -> number(stored, path, AtomicType.INT);
      case LONG -> number(stored, path, AtomicType.BIGINT);
      case FLOAT -> AtomicType.FLOAT;
      case DOUBLE -> AtomicType.DOUBLE;
      case DECIMAL -> AtomicType.decimal(stored.getPrecision(), stored.getScale());
      case STRING -> AtomicType.STRING;
      case CHAR -> AtomicType.of(TypeKind.CHAR, stored.getMaxLength());
      case VARCHAR -> AtomicType.of(TypeKind.VARCHAR, stored.getMaxLength());
      case BINARY -> AtomicType.BYTES;
      case DATE -> AtomicType.DATE;
      case TIMESTAMP -> AtomicType.of(TypeKind.TIMESTAMP, MICROS);
      case TIMESTAMP_INSTANT -> AtomicType.of(TypeKind.TIMESTAMP_LTZ, MICROS);
      case LIST -> new ArrayType(type(stored.getChildren().get(0), path + ".element"), true);
      case MAP ->
          MapType.of(
              type(stored.getChildren().get(0), path + ".key").notNull(),
              type(stored.getChildren().get(1), path + ".value"));
      case STRUCT -> new RowType(members(stored, path + "."), true);
      default -> throw ForeignColumns.lackingType(file, path, stored.toString());
    };
  }

  /** Spark keeps the types that ORC lacks in numbers, and names them in an attribute. */
  private AtomicType number(TypeDescription stored, String path, AtomicType type) {
    String meant = stored.getAttributeValue(SPARK_TYPE);
    if (meant != null && !meant.matches("int|integer|bigint|long")) {
      throw ForeignColumns.refusal(
          file, "column '%s' holds Spark's %s as plain numbers".formatted(path, meant));
    }
    return type;
  }
}
