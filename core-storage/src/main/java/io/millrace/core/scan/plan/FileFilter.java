package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.index.FileIndex;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.cast.Widening;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Rules files out by their partition, and by the statistics and indexes in their entries. */
public final class FileFilter {
  private final TableStore table;
  private final List<Field> keyFields;
  private final PartitionFilter partitions;
  private final Map<BinaryRow, Predicate> keyParts = new HashMap<>();

  public FileFilter(TableStore table, Predicate filter) {
    this.table = table;
    this.keyFields = table.schema().keyFields();
    this.partitions = PartitionFilter.of(table.schema(), filter);
  }

  PartitionFilter partitions() {
    return partitions;
  }

  /**
   * Those of the matching partitions. They hold if a stored schema has them on, whatever is set
   * today.
   */
  DeletionVectors vectors(Snapshot snapshot, long schemaId) {
    return snapshot.manifests().index() != null
            && DeletionVectors.areEnabled(table.fileSchema(schemaId))
        ? DeletionVectors.of(
            table.manifests(),
            table.paths(),
            snapshot,
            index -> partitions.matches(index.partition()))
        : DeletionVectors.NONE;
  }

  /** False only if no record of the file matches. */
  public boolean mayMatch(ManifestEntry entry) {
    return mayMatch(entry.file(), partitions.residual(entry.bucket().partition()));
  }

  /** False only if no key of the file matches, in any of its versions. */
  boolean keysMayMatch(ManifestEntry entry) {
    Function<BinaryRow, Predicate> keyPart =
        each -> partitions.residual(each).restrictTo(keyFields);
    return mayMatch(entry.file(), keyParts.computeIfAbsent(entry.bucket().partition(), keyPart));
  }

  private boolean mayMatch(DataFile file, Predicate condition) {
    return !condition.isNever()
        && condition.mayMatch(column -> stats(file, column), file.rowCount())
        && FileIndex.mayMatch(table.schema(), table::fileSchema, file, condition);
  }

  private ColumnStats stats(DataFile file, Field column) {
    TableSchema fileSchema = table.fileSchema(file.schemaId());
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
