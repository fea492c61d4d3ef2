package io.millrace.core.metadata;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Bounds and null counts of several columns, as manifests hold them. The types are not stored. */
public record RowStats(BinaryRow min, BinaryRow max, List<@Nullable Long> nullCounts)
    implements Serializable {
  public static final RowStats EMPTY = new RowStats(BinaryRow.EMPTY, BinaryRow.EMPTY, List.of());

  /** Packs the statistics of each field. */
  public static RowStats of(List<Field> fields, List<ColumnStats> stats) {
    return new RowStats(
        BinaryRow.of(fields, stats.stream().map(ColumnStats::min).toList()),
        BinaryRow.of(fields, stats.stream().map(ColumnStats::max).toList()),
        stats.stream().map(ColumnStats::nullCount).toList());
  }

  /** Unpacks the statistics at one position, where the writer saw a column of {@code type}. */
  public ColumnStats column(int index, DataType type) {
    if (index >= min.fieldCount()) {
      return ColumnStats.UNKNOWN;
    }
    Long nullCount = index < nullCounts.size() ? nullCounts.get(index) : null;
    return type instanceof AtomicType atomic
        ? new ColumnStats(min.get(index, atomic), max.get(index, atomic), nullCount)
        : new ColumnStats(null, null, nullCount);
  }
}
