package io.millrace.spark.table;

import io.millrace.spark.internal.SparkInternals;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A small result that the driver has computed.
 *
 * @param values the rows, as {@link SparkInternals#row} takes them
 */
public record LocalRows(StructType readSchema, List<List<@Nullable Object>> values)
    implements LocalScan {
  @Override
  public InternalRow[] rows() {
    return values.stream().map(SparkInternals::row).toArray(InternalRow[]::new);
  }

  /** One row, of columns that are written as in {@code CREATE TABLE}. */
  public static LocalRows ofOne(String columns, @Nullable Object... values) {
    return new LocalRows(
        StructType.fromDDL(columns), List.of(Arrays.<@Nullable Object>asList(values)));
  }
}
