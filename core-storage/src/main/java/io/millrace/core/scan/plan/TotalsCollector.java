package io.millrace.core.scan.plan;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Totals;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Sums up live files by groups of partitions, from their manifest entries alone. That describes the
 * table's rows only if no file needs a merge.
 */
public final class TotalsCollector {
  private final TableStore table;

  private final DeletionVectors vectors;
  private final List<Field> groupColumns;
  private final List<Field> columns;
  private final MergeNeeds mergeNeeds;
  private final Map<List<Object>, DataFile> firstOfBucket = new HashMap<>();
  private final Map<List<@Nullable Value>, Totals> groups = new LinkedHashMap<>();
  private boolean exact = true;

  /** The {@code groupColumns} are partition columns; the {@code columns} are any atomic ones. */
  public TotalsCollector(
      TableStore table, DeletionVectors vectors, List<Field> groupColumns, List<Field> columns) {

    this.table = table;
    this.vectors = vectors;
    this.groupColumns = groupColumns;
    this.columns = columns;
    this.mergeNeeds = new MergeNeeds(table);
  }

  public void add(ManifestEntry entry) {
    DataFile file = entry.file();
    if (!exact || entry.bucket().number() < 0) {
      return;
    }
    OptionalLong count = Section.rowCountAlone(file, vectors.find(file).orElse(null));
    exact = count.isPresent() && (!table.schema().hasPrimaryKey() || standsAlone(entry));
    long rows = count.orElse(0);
    if (exact && rows > 0) {
      List<@Nullable Value> group =
          groupColumns.stream().<@Nullable Value>map(each -> partitionValue(entry, each)).toList();
      List<ColumnStats> stats =
          columns.stream().map(each -> exactStats(entry, each, rows)).toList();
      groups.computeIfAbsent(group, key -> new Totals(columns.size())).add(rows, stats);
    }
  }

  /** The totals of each group that has rows, unless they would have to be read. */
  public Optional<Map<List<@Nullable Value>, Totals>> result() {
    return exact ? Optional.of(groups) : Optional.empty();
  }

  /** Whether a key table's file shares no live key with the files of its bucket seen so far. */
  private boolean standsAlone(ManifestEntry entry) {
    DataFile file = entry.file();
    DataFile first =
        firstOfBucket.putIfAbsent(
            List.of(entry.bucket().partition(), entry.bucket().number()), file);
    if (first == null) {
      return true;
    }
    return mergeNeeds.isSettled(first)
        ? mergeNeeds.isSettled(file)
        : file.level() > 0 && file.level() == first.level();
  }

  private ColumnStats exactStats(ManifestEntry entry, Field column, long liveRows) {
    DataFile file = entry.file();
    if (table.schema().partitionKeys().contains(column.name())) {
      return ColumnStats.ofConstant(partitionValue(entry, column), liveRows);
    }
    TableSchema fileSchema = table.fileSchema(file.schemaId());
    int stored = Field.indexOf(fileSchema.fields(), column.id());
    if (stored < 0) {
      return ColumnStats.ofConstant(null, liveRows);
    }
    // Statistics also describe deleted rows, and the values as they were before a cast.
    if (liveRows < file.rowCount()
        || !fileSchema.fields().get(stored).type().notNull().equals(column.type().notNull())) {
      return ColumnStats.UNKNOWN;
    }
    ColumnStats stats = FileStats.column(file, fileSchema, column.id());
    return boundsAreValues(column.type().kind(), file)
        ? stats
        : new ColumnStats(null, null, stats.nullCount());
  }

  // Strings are cut short, floats may leave NaN out, and ORC's writers have rounded timestamps.
  private static boolean boundsAreValues(TypeKind kind, DataFile file) {
    if (kind.isTimestamp()) {
      return FileFormat.extension(file.name()).equals(FileFormat.PARQUET.extension());
    }
    return !kind.isString() && !kind.isBinary() && !kind.isFloatingPoint();
  }

  private @Nullable Value partitionValue(ManifestEntry entry, Field column) {
    int index = table.schema().partitionKeys().indexOf(column.name());
    return entry.bucket().partition().get(index, column.atomicType());
  }
}
