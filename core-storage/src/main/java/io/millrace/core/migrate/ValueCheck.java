package io.millrace.core.migrate;

import io.millrace.core.format.file.ForeignColumns;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.time.Instant;
import java.time.LocalDate;

/** Refuses the values that a table would read otherwise than their writer meant. */
record ValueCheck(Location file, ForeignColumns footer) {
  // From these on, the legacy calendar and its time zones agree with today's.
  private static final long FIRST_SURE_DAY = LocalDate.of(1582, 10, 15).toEpochDay();
  private static final long FIRST_SURE_MICROS =
      Instant.parse("1900-01-01T00:00:00Z").toEpochMilli() * 1000;

  void check(String column, DataType type, Vector values) {
    if (type instanceof RowType row) {
      for (int i = 0; i < row.fields().size(); i++) {
        Field member = row.fields().get(i);
        check(column, member.type(), ((StructVector) values).member(i));
      }
    } else if (type instanceof ArrayType array) {
      check(column, array.element(), ((ListVector) values).elements());
    } else if (type instanceof MapType map) {
      StructVector entries = (StructVector) ((ListVector) values).elements();
      if (entries.member(0).containsNull()) {
        throw ForeignColumns.refusal(file, "a map in column '%s' has a null key".formatted(column));
      }
      check(column, map.entry(), entries);
    } else if (type.kind() == TypeKind.DATE && footer.hasLegacyDates()) {
      requireFrom(FIRST_SURE_DAY, (LongVector) values, column, "dates before 1582-10-15");
    } else if (type.kind().isTimestamp() && footer.hasLegacyTimestamps()) {
      requireFrom(FIRST_SURE_MICROS, (LongVector) values, column, "timestamps before 1900");
    }
  }

  private void requireFrom(long first, LongVector values, String column, String earlier) {
    long[] slots = values.slots();
    for (int row = 0; row < values.size(); row++) {
      if (slots[row] < first && !values.isNull(row)) {
        throw ForeignColumns.refusal(
            file,
            "column '%s' has %s, which its writer may have stored in the legacy calendar"
                .formatted(column, earlier));
      }
    }
  }
}
