package io.millrace.core.format.file;

import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * An open data file. It offers one operation, to read these columns at these rows, and a way to
 * rule rows out beforehand. Rows are numbered from 0 at the start of the file.
 *
 * <p>Fields are found by name (exactly, or else in any letter case) and carry the names and types
 * that they had when the file was written. Damage is reported with the file's name.
 */
public interface DataFileReader extends AutoCloseable {
  int rowCount();

  /** Whether the file has a top-level column of this name. */
  boolean hasColumn(String name);

  /** False only if no struct within a column has a member of this name. */
  default boolean mayHaveMember(String column, String name) {
    return true;
  }

  /**
   * Those of {@code rows} that the file's own statistics, page indexes, dictionaries and bloom
   * filters cannot rule out. No data page is read, and the argument is left unchanged.
   */
  RoaringBitmap candidates(Predicate filter, RoaringBitmap rows);

  /**
   * Opens a cursor over some columns. Any number may be open at once, each at its own row. A struct
   * type may list only some members; a column or member that the file lacks reads as null.
   *
   * @param rows includes every row that will be read, so that I/O can be planned; not changed
   */
  ColumnCursor columns(List<Field> columns, RoaringBitmap rows);

  /** Also releases the cursors. */
  @Override
  void close();
}
