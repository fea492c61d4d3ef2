package io.millrace.core.metadata;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.StatsCollector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * A manifest list's description of one manifest.
 *
 * @param partitionStats over additions and removals alike; null counts count entries
 * @param schemaId the greatest among the entries
 * @param extraFiles sidecars that Paimon keeps beside the manifest
 */
public record ManifestFile(
    String name,
    long length,
    long addedCount,
    long deletedCount,
    RowStats partitionStats,
    long schemaId,
    Bounds bounds,
    @Nullable List<String> extraFiles)
    implements Serializable {

  public long entryCount() {
    return addedCount + deletedCount;
  }

  /** Summarizes the entries, at least one, of a manifest just written. */
  static ManifestFile of(
      String name, long length, List<Field> partitionFields, List<ManifestEntry> entries) {
    long added = entries.stream().filter(entry -> entry.kind() == ManifestEntry.Kind.ADD).count();
    return new ManifestFile(
        name,
        length,
        added,
        entries.size() - added,
        partitionStats(partitionFields, entries),
        entries.stream().mapToLong(entry -> entry.file().schemaId()).max().orElseThrow(),
        Bounds.of(entries),
        null);
  }

  private static RowStats partitionStats(List<Field> fields, List<ManifestEntry> entries) {
    List<ColumnStats> columns = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      AtomicType type = fields.get(i).atomicType();
      StatsCollector column = new StatsCollector(type);
      for (ManifestEntry entry : entries) {
        column.add(ColumnStats.ofConstant(entry.bucket().partition().get(i, type), 1));
      }
      columns.add(column.stats());
    }
    return RowStats.of(fields, columns);
  }

  /**
   * Inclusive ranges over all the entries. Older releases record few of them, or none.
   *
   * @param totalBuckets the bucket count, if it is fixed and all entries agree on it
   */
  public record Bounds(
      @Nullable Integer minBucket,
      @Nullable Integer maxBucket,
      @Nullable Integer minLevel,
      @Nullable Integer maxLevel,
      @Nullable Long minRowId,
      @Nullable Long maxRowId,
      @Nullable Integer totalBuckets)
      implements Serializable {

    private static Bounds of(List<ManifestEntry> entries) {
      IntSummaryStatistics buckets = new IntSummaryStatistics();
      IntSummaryStatistics totals = new IntSummaryStatistics();
      IntSummaryStatistics levels = new IntSummaryStatistics();
      LongSummaryStatistics rowIds = new LongSummaryStatistics();
      boolean allHaveRowIds = true;
      for (ManifestEntry entry : entries) {
        buckets.accept(entry.bucket().number());
        totals.accept(entry.bucket().total());
        levels.accept(entry.file().level());
        Long firstRowId = entry.file().rare().firstRowId();
        if (firstRowId == null) {
          allHaveRowIds = false;
        } else {
          rowIds.accept(firstRowId);
          rowIds.accept(firstRowId + entry.file().rowCount() - 1);
        }
      }
      return new Bounds(
          buckets.getMin(),
          buckets.getMax(),
          levels.getMin(),
          levels.getMax(),
          allHaveRowIds ? rowIds.getMin() : null,
          allHaveRowIds ? rowIds.getMax() : null,
          totals.getMin() > 0 && totals.getMin() == totals.getMax() ? totals.getMin() : null);
    }
  }
}
