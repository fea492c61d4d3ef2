package io.millrace.core.format.file;

import io.millrace.core.MillraceException;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.List;

/**
 * What the footer of a file that no table has written says of its columns.
 *
 * @param fields with no ids, and nullable but for the keys of maps
 * @param isPortable whether every release of Paimon reads the file rightly as those fields
 * @param hasLegacyDates whether early dates may count days by the Julian calendar
 * @param hasLegacyTimestamps the same for timestamps, which then have old zone rules too
 */
public record ForeignColumns(
    List<Field> fields, boolean isPortable, boolean hasLegacyDates, boolean hasLegacyTimestamps)
    implements Serializable {
  /** For a file or a directory that cannot become part of a table. */
  public static MillraceException refusal(Location source, String cause) {
    return new MillraceException(
        "Cannot adopt %s: %s. Copy the rows instead, with CREATE TABLE ... AS SELECT."
            .formatted(source, cause));
  }

  public static MillraceException lackingType(Location file, String column, String type) {
    return refusal(
        file, "column '%s' is stored as %s, which a table has no type for".formatted(column, type));
  }

  public static Field field(String name, DataType type) {
    return new Field(0, name, type);
  }
}
