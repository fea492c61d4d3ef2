package io.millrace.core.scan.read;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.cast.Widening;
import io.millrace.core.value.predicate.Predicate;
import java.util.List;
import java.util.Optional;

/** Finds today's columns in a file that was written with another schema, by field id. */
final class ColumnMapping {
  private static final String ABSENT = "\0";

  private final List<Field> stored;

  ColumnMapping(List<Field> stored) {
    this.stored = stored;
  }

  /** The column under the names and types that it has in the file, unless it was added later. */
  Optional<Field> inFile(Field column) {
    return inFile(column, stored);
  }

  /**
   * A test of the stored column that every row passes whose value, once cast, passes {@code test}.
   * The file must have the column.
   */
  Predicate inFile(Predicate.ColumnTest test) {
    Field column = inFile(test.column()).orElseThrow();
    if (!(column.type() instanceof AtomicType type)) {
      return Predicate.always();
    }
    return Widening.between(type, test.column().atomicType())
        .map(widening -> Predicate.test(column, widening.sourcesOf(test.domain())))
        .orElseGet(Predicate::always);
  }

  /** False for a member of a mapped column that was added after the file was written. */
  static boolean isStored(Field member) {
    return !member.name().startsWith(ABSENT);
  }

  private Optional<Field> inFile(Field wanted, List<Field> candidates) {
    int index = Field.indexOf(candidates, wanted.id());
    if (index < 0) {
      return Optional.empty();
    }
    Field found = candidates.get(index);
    return Optional.of(found.withType(inFile(wanted.type(), found.type())));
  }

  private DataType inFile(DataType wanted, DataType found) {
    if (wanted instanceof RowType row && found instanceof RowType old) {
      List<Field> members =
          row.fields().stream()
              .map(member -> inFile(member, old.fields()).orElseGet(() -> absent(member)))
              .toList();
      return new RowType(members, old.nullable());
    } else if (wanted instanceof ArrayType array && found instanceof ArrayType old) {
      return new ArrayType(inFile(array.element(), old.element()), old.nullable());
    } else if (wanted instanceof MapType map && found instanceof MapType old) {
      return new MapType(
          old.kind(),
          inFile(map.key(), old.key()),
          inFile(map.value(), old.value()),
          old.nullable());
    }
    return found;
  }

  // A member that was dropped and added again must not find the old one's values by its name.
  private static Field absent(Field member) {
    return new Field(member.id(), ABSENT + member.id(), member.type().withNullable(true));
  }
}
