package io.millrace.core.differential;

import io.millrace.core.value.Field;
import io.millrace.core.value.table.SchemaChange;
import io.millrace.core.value.table.TableDefinition;
import java.nio.file.Path;
import java.util.List;

/** Plays a history on one table. It is public because old releases have their own class loaders. */
public interface Driver {
  Path directory();

  void create(TableDefinition definition) throws Exception;

  /** One commit. With {@code inPieces}, its records need not be merged all at once. */
  void write(List<Field> fields, List<Event> events, boolean inPieces) throws Exception;

  /** Replaces all rows, or those of the partitions that receive some. */
  void overwrite(List<Field> fields, List<Event> events, boolean all) throws Exception;

  /** Compacts every bucket: fully, or as far as its files have piled up. */
  void compact(boolean fully) throws Exception;

  /** Keeps only so many snapshots. */
  void expire(int kept) throws Exception;

  void alter(SchemaChange change) throws Exception;

  /** Every row of the newest version, which has these fields. */
  List<List<Object>> read(List<Field> fields) throws Exception;
}
