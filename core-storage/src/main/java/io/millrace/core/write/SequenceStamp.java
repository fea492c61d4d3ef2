package io.millrace.core.write;

import io.millrace.core.options.MergeOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives the records of a write one sequence number for each {@link SystemFields#LAYER}. */
public final class SequenceStamp {
  private final int column;
  private final int layerColumn;
  private final @Nullable Long number;
  private final LongVector numbers = new LongVector();

  /**
   * For batches of {@link TableSchema#recordFields}, with or without layers. With a null number,
   * the records keep theirs.
   */
  public SequenceStamp(TableSchema schema, @Nullable Long number) {
    this.column = schema.recordFields().indexOf(SystemFields.SEQUENCE_NUMBER);
    this.layerColumn = schema.recordFields().size();
    this.number = number;
  }

  /**
   * These columns and, where the table's engine folds, the layer: what to ask of a merge of new
   * records.
   */
  public static List<Field> withLayer(TableSchema schema, List<Field> columns) {
    return hasLayers(schema)
        ? Stream.concat(columns.stream(), Stream.of(SystemFields.LAYER)).toList()
        : columns;
  }

  static boolean hasLayers(TableSchema schema) {
    return schema.hasPrimaryKey() && schema.options().get(MergeOptions.ENGINE).folds();
  }

  static int layerAt(Vector layers, int row) {
    return layers.isNull(row) ? 0 : (int) ((LongVector) layers).get(row);
  }

  /** The result is valid while the batch is, and until the next call. */
  public Batch on(Batch records) {
    if (number == null) {
      return records;
    }
    numbers.clear();
    numbers.appendRepeated(Value.ofLong(number), records.rowCount());
    if (records.columns().size() > layerColumn) {
      Vector layers = records.column(layerColumn);
      long[] slots = numbers.slots();
      for (int row = 0; row < records.rowCount(); row++) {
        slots[row] += layerAt(layers, row);
      }
    }
    List<Vector> stamped = new ArrayList<>(records.columns());
    stamped.set(column, numbers);
    return new Batch(stamped, records.rowCount());
  }
}
