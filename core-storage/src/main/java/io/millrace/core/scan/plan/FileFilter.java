package io.millrace.core.scan.plan;

import io.millrace.core.format.index.FileIndex;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.cast.Widening;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.function.LongFunction;

/** Judges the files of one partition by the statistics and indexes in their manifest entries. */
final class FileFilter {
  private final TableSchema schema;
  private final List<Field> keyFields;
  private final LongFunction<TableSchema> schemasById;
  private final Predicate filter;
  private final Predicate keyPart;

  FileFilter(TableSchema schema, LongFunction<TableSchema> schemasById, Predicate filter) {
    this.schema = schema;
    this.keyFields = schema.keyFields();
    this.schemasById = schemasById;
    this.filter = filter;
    this.keyPart = filter.restrictTo(keyFields);
  }

  /** False only if no record of the file matches. */
  boolean mayMatch(DataFile file) {
    return mayMatch(file, filter);
  }

  /** False only if no key of the file matches, in any of its versions. */
  boolean keysMayMatch(DataFile file) {
    return mayMatch(file, keyPart);
  }

  private boolean mayMatch(DataFile file, Predicate condition) {
    return condition.mayMatch(column -> stats(file, column), file.rowCount())
        && FileIndex.mayMatch(schema, schemasById, file, condition);
  }

  private ColumnStats stats(DataFile file, Field column) {
    TableSchema fileSchema = schemasById.apply(file.schemaId());
    int position = Field.indexOf(fileSchema.fields(), column.id());
    if (position < 0) {
      return FileStats.column(file, fileSchema, column.id());
    }
    if (!(fileSchema.fields().get(position).type() instanceof AtomicType stored)) {
      return ColumnStats.UNKNOWN;
    }
    int keyIndex = Field.indexOf(keyFields, column.id());
    ColumnStats stats =
        keyIndex < 0
            ? FileStats.column(file, fileSchema, column.id())
            : keyStats(file.keys(), keyIndex, stored);
    return Widening.between(stored, column.atomicType())
        .map(widening -> widening.widen(stats))
        .orElse(ColumnStats.UNKNOWN);
  }

  private static ColumnStats keyStats(DataFile.Keys keys, int index, AtomicType type) {
    ColumnStats stats = keys.stats().column(index, type);
    // The first and last key bound the leading column exactly, even where statistics are missing.
    return index == 0
        ? new ColumnStats(keys.min().get(0, type), keys.max().get(0, type), stats.nullCount())
        : stats;
  }
}
