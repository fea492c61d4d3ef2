package io.millrace.core.value;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one column in some rows. A missing part is unknown. The bounds enclose every
 * non-null value but need not be values themselves, and may leave out NaN.
 */
public record ColumnStats(@Nullable Value min, @Nullable Value max, @Nullable Long nullCount)
    implements Serializable {
  public static final ColumnStats UNKNOWN = new ColumnStats(null, null, null);

  /** The statistics of rows that all hold the same value. */
  public static ColumnStats ofConstant(@Nullable Value value, long rowCount) {
    return new ColumnStats(value, value, value == null ? rowCount : 0);
  }
}
