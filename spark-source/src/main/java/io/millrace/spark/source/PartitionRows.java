package io.millrace.spark.source;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;

/** Gives Spark the values of partitions, exactly as a scan would show them. */
public final class PartitionRows {
  private PartitionRows() {}

  public static List<InternalRow> of(List<Field> fields, List<BinaryRow> partitions) {
    ColumnView[] views = ColumnView.of(fields);
    for (int i = 0; i < views.length; i++) {
      FlatVector values = (FlatVector) Vector.of(fields.get(i).type());
      for (BinaryRow partition : partitions) {
        values.appendRepeated(partition.get(i, fields.get(i).atomicType()), 1);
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
}
