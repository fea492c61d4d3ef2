package io.millrace.spark.source;

import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vectors;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/** Gives Spark the values of partitions, exactly as a scan would show them. */
public final class PartitionRows {
  private PartitionRows() {}

  public static List<InternalRow> of(List<Field> fields, List<List<@Nullable Value>> partitions) {
    ColumnView[] views = ColumnView.of(fields);
    for (int i = 0; i < views.length; i++) {
      FlatVector values = (FlatVector) Vectors.of(fields.get(i).type());
      for (List<@Nullable Value> partition : partitions) {
        values.appendRepeated(partition.get(i), 1);
      }
      views[i].bind(values);
    }
    ColumnarBatchRow cursor = new ColumnarBatchRow(views);
    List<InternalRow> rows = new ArrayList<>();
    for (cursor.rowId = 0; cursor.rowId < partitions.size(); cursor.rowId++) {
      rows.add(cursor.copy());
    }
    return rows;
  }

  /** The values of some columns, in a form that can be compared. */
  public static List<Optional<Object>> key(InternalRow row, StructType schema, String... columns) {
    return Stream.of(columns)
        .map(
            name ->
                Optional.ofNullable(row.get(schema.fieldIndex(name), schema.apply(name).dataType()))
                    .map(value -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value))
        .toList();
  }
}
