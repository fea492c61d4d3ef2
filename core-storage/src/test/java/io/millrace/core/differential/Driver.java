package io.millrace.core.differential;

import io.millrace.core.table.SchemaChange;
import io.millrace.core.table.TableDefinition;
import io.millrace.core.types.Field;
import java.nio.file.Path;
import java.util.List;

/** Plays a history on one table. It is public because old releases have their own class loaders. */
public interface Driver {
  Path directory();

  void create(TableDefinition definition) throws Exception;

  /** One commit. With {@code inPieces}, its records need not be merged all at once. */
  void write(List<Field> fields, List<Event> events, boolean inPieces) throws Exception;

  /** Compacts every bucket fully. */
  void compact() throws Exception;

  void alter(SchemaChange change) throws Exception;

  /** Every row of the newest version, which has these fields. */
  List<List<Object>> read(List<Field> fields) throws Exception;
}
