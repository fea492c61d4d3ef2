package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.decoding;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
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
import io.millrace.core.value.VariantType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/**
 * Finds the table types for the columns of another program's Parquet file. Spark also leaves its
 * own schema in the footer, which alone tells a variant from a struct and an interval from a
 * number. The parameter {@code declared} is the matching part of that.
 */
public final class ParquetColumns {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int UNSIGNED_LONG_DIGITS = 20;
  private static final String SPARK = "org.apache.spark.";

  private final Location file;
  private boolean hasInt96;

  private ParquetColumns(Location file) {
    this.file = file;
  }

  public static ForeignColumns of(InputFile input) {
    FileMetaData footer = decoding(input.location(), () -> ParquetFile.Footer.of(input)).metadata();
    SchemaNode root = decoding(input.location(), () -> SchemaNode.parse(footer.getSchema()));
    Map<String, String> notes = new HashMap<>();
    if (footer.isSetKey_value_metadata()) {
      footer
          .getKey_value_metadata()
          .forEach(note -> notes.put(note.getKey(), Objects.toString(note.getValue(), "")));
    }
    ParquetColumns columns = new ParquetColumns(input.location());
    List<Field> fields = columns.members(root, "", sparkSchema(notes));

    String spark = notes.getOrDefault(SPARK + "version", "");
    boolean isOfOldSpark =
        spark.matches("[12]\\..*") || (spark.isEmpty() && root.name().equals("spark_schema"));
    boolean isOfHive = root.name().equals("hive_schema");
    boolean hasLegacyDates =
        isOfOldSpark
            || notes.containsKey(SPARK + "legacyDateTime")
            || (isOfHive && !"true".equals(notes.get("writer.date.proleptic")));
    boolean hasLegacyInt96 = spark.startsWith("3.0.") || notes.containsKey(SPARK + "legacyINT96");
    return new ForeignColumns(
        fields,
        Portability.of(input, footer.getRow_groups(), root),
        hasLegacyDates,
        hasLegacyDates || isOfHive || (columns.hasInt96 && hasLegacyInt96));
  }

  private static JsonNode sparkSchema(Map<String, String> notes) {
    try {
      return JSON.readTree(notes.getOrDefault(SPARK + "sql.parquet.row.metadata", ""));
    } catch (JsonProcessingException fromSparkOne) {
      return MissingNode.getInstance();
    }
  }

  private List<Field> members(SchemaNode group, String prefix, JsonNode declared) {
    Map<String, JsonNode> byName = new HashMap<>();
    declared.path("fields").forEach(member -> byName.put(member.path("name").asText(), member));
    List<Field> fields = new ArrayList<>();
    for (SchemaNode child : group.children()) {
      String path = prefix + child.name();
      JsonNode member = byName.getOrDefault(child.name(), MissingNode.getInstance());
      if (member.path("metadata").has("__COLLATIONS")) {
        throw ForeignColumns.lackingType(file, path, "text with a collation");
      }
      DataType type = type(child, path, member.path("type"));
      // A repeated field without a list around it is a list of itself.
      fields.add(
          ForeignColumns.field(
              child.name(), child.isRepeated() ? new ArrayType(type, true) : type));
    }
    return fields;
  }

  private DataType type(SchemaNode node, String path, JsonNode declared) {
    ConvertedType converted = node.element().getConverted_type();
    LogicalType logical = node.element().getLogicalType();
    if (declared.asText().startsWith("interval")) {
      throw ForeignColumns.lackingType(file, path, "an " + declared.asText());
    } else if (declared.path("type").asText().equals("udt")) {
      throw ForeignColumns.lackingType(file, path, "a user-defined type");
    } else if (node.isLeaf()) {
      return atomic(node, path);
    } else if (declared.asText().equals("variant")) {
      return new VariantType(true);
    } else if (converted == ConvertedType.LIST || (logical != null && logical.isSetLIST())) {
      return list(repeatedIn(node, path), path, declared.path("elementType"));
    } else if (converted == ConvertedType.MAP
        || converted == ConvertedType.MAP_KEY_VALUE
        || (logical != null && logical.isSetMAP())) {
      return map(repeatedIn(node, path), path, declared);
    } else if (logical != null) {
      throw ForeignColumns.lackingType(file, path, "a group with an unknown annotation");
    }
    return new RowType(members(node, path + ".", declared), true);
  }

  private SchemaNode repeatedIn(SchemaNode group, String path) {
    if (group.children().size() != 1 || !group.children().get(0).isRepeated()) {
      throw ForeignColumns.lackingType(file, path, "a list or map of an unknown layout");
    }
    return group.children().get(0);
  }

  /** In the older layouts, the repeated node is itself the element. */
  private DataType list(SchemaNode repeated, String path, JsonNode declared) {
    boolean isElement =
        repeated.children().size() != 1
            || repeated.children().get(0).isRepeated()
            || repeated.name().equals("array")
            || repeated.name().endsWith("_tuple");
    return new ArrayType(
        type(isElement ? repeated : repeated.children().get(0), path + ".element", declared), true);
  }

  private DataType map(SchemaNode entry, String path, JsonNode declared) {
    if (entry.children().size() != 2) {
      throw ForeignColumns.lackingType(file, path, "a map without values");
    }
    return MapType.of(
        type(entry.children().get(0), path + ".key", declared.path("keyType")).notNull(),
        type(entry.children().get(1), path + ".value", declared.path("valueType")));
  }

  private AtomicType atomic(SchemaNode leaf, String path) {
    SchemaElement element = leaf.element();
    LogicalType logical = element.getLogicalType();
    Annotation annotation = Annotation.of(element);
    if (annotation.kind() == Annotation.Kind.DECIMAL) {
      return AtomicType.decimal(
          logical != null && logical.isSetDECIMAL()
              ? logical.getDECIMAL().getPrecision()
              : element.getPrecision(),
          annotation.size());
    } else if (annotation.kind() == Annotation.Kind.TIMESTAMP) {
      boolean isLocal =
          logical != null
              && logical.isSetTIMESTAMP()
              && !logical.getTIMESTAMP().isIsAdjustedToUTC();
      return AtomicType.of(
          isLocal ? TypeKind.TIMESTAMP : TypeKind.TIMESTAMP_LTZ, Annotation.MICROS);
    } else if (annotation.kind() == Annotation.Kind.UNSIGNED) {
      return switch (annotation.size()) {
        case Byte.SIZE -> AtomicType.SMALLINT;
        case Short.SIZE -> AtomicType.INT;
        case Integer.SIZE -> AtomicType.BIGINT;
        default -> AtomicType.decimal(UNSIGNED_LONG_DIGITS, 0);
      };
    } else if (logical != null && logical.isSetUNKNOWN()) {
      // It has only nulls.
      return plain(leaf);
    } else if (annotation.kind() != Annotation.Kind.PLAIN
        || (logical != null && element.getConverted_type() == null)) {
      // Each logical type that is left has a converted type too, if it is one of ours.
      String detail =
          logical != null && logical.isSet() && annotation.describe().isEmpty()
              ? " (" + logical.getSetField() + ")"
              : annotation.describe();
      throw ForeignColumns.lackingType(file, path, leaf.physicalType() + detail);
    }
    return plain(leaf);
  }

  private AtomicType plain(SchemaNode leaf) {
    return switch (leaf.physicalType()) {
      case BOOLEAN -> AtomicType.BOOLEAN;
      case INT32 -> annotated(leaf, AtomicType.INT);
      case INT64 -> AtomicType.BIGINT;
      case FLOAT -> AtomicType.FLOAT;
      case DOUBLE -> AtomicType.DOUBLE;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> annotated(leaf, AtomicType.BYTES);
      case INT96 -> {
        hasInt96 = true;
        yield AtomicType.of(TypeKind.TIMESTAMP_LTZ, Annotation.MICROS);
      }
    };
  }

  private static AtomicType annotated(SchemaNode leaf, AtomicType otherwise) {
    ConvertedType converted = leaf.element().getConverted_type();
    return converted == null
        ? otherwise
        : switch (converted) {
          case INT_8 -> AtomicType.TINYINT;
          case INT_16 -> AtomicType.SMALLINT;
          case DATE -> AtomicType.DATE;
          case UTF8, ENUM, JSON -> AtomicType.STRING;
          default -> otherwise;
        };
  }
}
