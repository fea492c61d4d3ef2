package io.millrace.core.value;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The number of rows in some files and, as far as manifests tell them exactly, the least and the
 * greatest value and the number of nulls of some columns.
 */
public final class Totals {
  private final List<ColumnTotals> columns;
  private long rowCount;

  public Totals(int columnCount) {
    columns = Stream.generate(ColumnTotals::new).limit(columnCount).toList();
  }

  public long rowCount() {
    return rowCount;
  }

  /** The number of values that are not null. */
  public OptionalLong valueCount(int column) {
    ColumnTotals totals = columns.get(column);
    return totals.countIsExact ? OptionalLong.of(totals.valueCount) : OptionalLong.empty();
  }

  /** The least and greatest values, which are null if there is no value. */
  public Optional<ColumnStats> extremes(int column) {
    ColumnTotals totals = columns.get(column);
    return totals.boundsAreExact
        ? Optional.of(new ColumnStats(totals.min, totals.max, null))
        : Optional.empty();
  }

  /** Adds some rows, given for each column what is known exactly of them. */
  public void add(long rows, List<ColumnStats> exact) {
    rowCount += rows;
    for (int i = 0; i < columns.size() && rows > 0; i++) {
      columns.get(i).add(rows, exact.get(i));
    }
  }

  private static final class ColumnTotals {
    long valueCount;
    boolean countIsExact = true;
    boolean boundsAreExact = true;
    @Nullable Value min;
    @Nullable Value max;

    void add(long rows, ColumnStats stats) {
      Long nullCount = stats.nullCount();
      countIsExact &= nullCount != null;
      valueCount += nullCount == null ? 0 : rows - nullCount;
      if (stats.min() != null && stats.max() != null) {
        min = min == null || stats.min().compareTo(min) < 0 ? stats.min() : min;
        max = max == null || stats.max().compareTo(max) > 0 ? stats.max() : max;
      } else {
        boundsAreExact &= nullCount != null && nullCount == rows;
      }
    }
  }
}
