package io.millrace.core.read;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.fs.Location;
import io.millrace.core.types.ArrayType;
import io.millrace.core.types.DataType;
import io.millrace.core.types.Field;
import io.millrace.core.types.MapType;
import io.millrace.core.types.RowType;
import java.util.List;
import java.util.Optional;

/** Finds today's columns in a file that was written with another schema, by field id. */
final class ColumnMapping {
  private final List<Field> stored;
  private final Location file;

  ColumnMapping(List<Field> stored, Location file) {
    this.stored = stored;
    this.file = file;
  }

  /** The column under the names and types that it has in the file, unless it was added later. */
  Optional<Field> inFile(Field column) {
    return inFile(column, stored);
  }

  private Optional<Field> inFile(Field wanted, List<Field> candidates) {
    int index = Field.indexOf(candidates, wanted.id());
    if (index < 0) {
      return Optional.empty();
    }
    Field found = candidates.get(index);
    return Optional.of(found.withType(inFile(wanted.name(), wanted.type(), found.type())));
  }

  private DataType inFile(String name, DataType wanted, DataType found) {
    if (wanted instanceof RowType row && found instanceof RowType old) {
      List<Field> members =
          row.fields().stream()
              .map(member -> inFile(member, old.fields()).orElseGet(() -> absent(member)))
              .toList();
      return new RowType(members, old.nullable());
    } else if (wanted instanceof ArrayType array && found instanceof ArrayType old) {
      return new ArrayType(inFile(name, array.element(), old.element()), old.nullable());
    } else if (wanted instanceof MapType map && found instanceof MapType old) {
      return new MapType(
          old.kind(),
          inFile(name, map.key(), old.key()),
          inFile(name, map.value(), old.value()),
          old.nullable());
    } else if (wanted.notNull().equals(found.notNull())) {
      return found;
    }
    throw new UnsupportedFeatureException(
        "read " + file,
        "a changed column type ('%s' was %s and is %s)".formatted(name, found, wanted),
        "Leave the column out, or have Paimon rewrite the table's files.");
  }

  // A member that was dropped and added again must not find the old one's values by its name.
  private static Field absent(Field member) {
    return new Field(member.id(), "\0" + member.id(), member.type().withNullable(true));
  }
}
