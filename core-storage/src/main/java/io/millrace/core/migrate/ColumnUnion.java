package io.millrace.core.migrate;

import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import java.util.ArrayList;
import java.util.List;

/** Joins the columns of one more file to those of others, by name in any letter case. */
record ColumnUnion(Location file) {
  /**
   * A partition column takes its values from the directory, whatever a file holds under its name.
   */
  List<Field> of(List<Field> known, List<Field> ofFile, List<Field> partitionFields) {
    return members(
        known,
        ofFile.stream()
            .map(field -> Field.named(partitionFields, field.name()).orElse(field))
            .toList(),
        "");
  }

  private List<Field> members(List<Field> known, List<Field> ofFile, String prefix) {
    List<Field> union = new ArrayList<>(known);
    List<Field> seen = new ArrayList<>();
    for (Field field : ofFile) {
      String path = prefix + field.name();
      if (Field.named(seen, field.name()).isPresent()) {
        throw ForeignColumns.refusal(
            file, "it has two columns named '%s', but for letter case".formatted(path));
      }
      seen.add(field);
      Field old = Field.named(union, field.name()).orElse(null);
      if (old == null) {
        union.add(field.withType(type(field.type(), field.type(), path)));
      } else {
        union.set(union.indexOf(old), old.withType(type(old.type(), field.type(), path)));
      }
    }
    return union;
  }

  private DataType type(DataType known, DataType ofFile, String path) {
    if (known instanceof RowType row && ofFile instanceof RowType other) {
      return new RowType(members(row.fields(), other.fields(), path + "."), row.nullable());
    } else if (known instanceof ArrayType array && ofFile instanceof ArrayType other) {
      return new ArrayType(
          type(array.element(), other.element(), path + ".element"), array.nullable());
    } else if (known instanceof MapType map
        && ofFile instanceof MapType other
        && map.key().equals(other.key())) {
      return MapType.of(map.key(), type(map.value(), other.value(), path + ".value"))
          .withNullable(map.nullable());
    } else if (!known.equals(ofFile)) {
      throw ForeignColumns.refusal(
          file, "column '%s' is %s there, but %s in other files".formatted(path, ofFile, known));
    }
    return known;
  }
}
