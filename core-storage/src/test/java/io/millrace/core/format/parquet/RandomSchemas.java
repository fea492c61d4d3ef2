package io.millrace.core.format.parquet;

import io.millrace.core.testing.RandomData;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.VariantType;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Gives each type one of the physical forms that writers use for it. */
record RandomSchemas(RandomData data) {
  MessageType of(List<Field> fields) {
    return parse(members(fields));
  }

  static MessageType parse(String columns) {
    return MessageTypeParser.parseMessageType("message m { " + columns + " }");
  }

  private String members(List<Field> fields) {
    return fields.stream()
        .map(field -> node(field.name(), field.type()))
        .collect(Collectors.joining(" "));
  }

  private String node(String name, DataType type) {
    String repetition = type.nullable() || data.oneIn(3) ? "optional " : "required ";
    if (type instanceof AtomicType atomic) {
      return repetition + leaf(atomic).replace("#", name) + ";";
    }
    String content;
    if (type instanceof ArrayType array) {
      content = "(LIST) { repeated group bag { " + node("item", array.element()) + " } }";
    } else if (type instanceof MapType map) {
      String entry = node("k", map.key()) + " " + node("v", map.value());
      content = "(MAP) { repeated group pairs { " + entry + " } }";
    } else {
      content =
          "{ " + members(type instanceof RowType row ? row.fields() : VariantType.MEMBERS) + " }";
    }
    return repetition + "group " + name + " " + content;
  }

  private String leaf(AtomicType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "boolean #";
      case TINYINT, SMALLINT, INT, DATE -> "int32 #";
      case BIGINT -> "int64 #";
      case FLOAT -> "float #";
      case DOUBLE -> "double #";
      case DECIMAL -> {
        List<String> forms = List.of("binary", "fixed_len_byte_array(16)", "int64", "int32");
        int possible = type.precision() > 18 ? 2 : type.precision() > 9 ? 3 : 4;
        yield data.oneOf(forms.subList(0, possible))
            + " # (DECIMAL(%d,%d))".formatted(type.precision(), type.scale());
      }
      case TIME ->
          data.oneOf(
              List.of(
                  "int32 # (TIME(MILLIS,true))",
                  "int64 # (TIME(MICROS,true))",
                  "int64 # (TIME(NANOS,true))"));
      case TIMESTAMP, TIMESTAMP_LTZ -> {
        List<String> units = List.of("NANOS", "MICROS", "MILLIS");
        String unit = data.oneOf(units.subList(0, 4 - type.precision() / 3));
        yield data.oneIn(3) ? "int96 #" : "int64 # (TIMESTAMP(" + unit + ",false))";
      }
      case CHAR, VARCHAR -> "binary # (STRING)";
      default -> "binary #";
    };
  }
}
