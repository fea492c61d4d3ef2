package io.millrace.spark.source;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Narrows a table's columns, at every depth, to those that Spark names. Field ids are kept. */
final class ColumnPruning {
  private ColumnPruning() {}

  static List<Field> prune(List<Field> fields, StructType required) {
    List<Field> kept = new ArrayList<>();
    for (StructField wanted : required.fields()) {
      Field field =
          Field.named(fields, wanted.name())
              .orElseThrow(() -> new IllegalArgumentException("No field " + wanted.name()));
      kept.add(field.withType(prune(field.type(), wanted.dataType())));
    }
    return List.copyOf(kept);
  }

  private static DataType prune(DataType type, org.apache.spark.sql.types.DataType required) {
    if (type instanceof RowType row && required instanceof StructType struct) {
      // Files tell whether a struct is null only through its members, so one must stay.
      List<Field> members =
          struct.fields().length == 0
              ? row.fields().stream().limit(1).toList()
              : prune(row.fields(), struct);
      return new RowType(members, row.nullable());
    } else if (type instanceof ArrayType array
        && required instanceof org.apache.spark.sql.types.ArrayType wanted) {
      return new ArrayType(prune(array.element(), wanted.elementType()), array.nullable());
    } else if (type instanceof MapType map
        && required instanceof org.apache.spark.sql.types.MapType wanted) {
      return new MapType(
          map.kind(),
          prune(map.key(), wanted.keyType()),
          prune(map.value(), wanted.valueType()),
          map.nullable());
    }
    return type;
  }
}
