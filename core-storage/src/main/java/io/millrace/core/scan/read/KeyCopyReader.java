package io.millrace.core.scan.read;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SystemFields;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes key columns from their copies, where the file has them. When Paimon 1.0 folds a key's
 * records into a removal, it leaves all the table's columns blank, and only the copies tell the
 * key.
 */
final class KeyCopyReader implements DataFileReader {
  private final DataFileReader file;
  private final List<Field> copiedKeys;

  /** The {@code keys} are named as in the file. */
  KeyCopyReader(DataFileReader file, List<Field> keys) {
    this.file = file;
    this.copiedKeys =
        keys.stream().filter(key -> file.hasColumn(SystemFields.keyCopy(key).name())).toList();
  }

  @Override
  public int rowCount() {
    return file.rowCount();
  }

  @Override
  public boolean hasColumn(String name) {
    return file.hasColumn(name);
  }

  @Override
  public boolean mayHaveMember(String column, String name) {
    return file.mayHaveMember(column, name);
  }

  @Override
  public RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    return file.candidates(
        filter.rewrite(test -> Predicate.test(source(test.column()), test.domain())), rows);
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    return file.columns(columns.stream().map(this::source).toList(), rows);
  }

  @Override
  public void close() {
    file.close();
  }

  private Field source(Field column) {
    return Field.indexOf(copiedKeys, column.id()) < 0 ? column : SystemFields.keyCopy(column);
  }
}
