package io.millrace.core.differential;

import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import java.nio.file.Path;
import java.util.List;

/** Has one release of Paimon read a table. It is public because each has its own class loader. */
public interface ReleaseReader {
  /** Some columns of all rows within the bounds, and of any others that Paimon does not skip. */
  List<List<Object>> read(Path table, List<Field> columns, List<Bounds> filter) throws Exception;

  /** The least and the greatest value that are wanted in a column. */
  record Bounds(Field column, Value least, Value greatest) {}
}
