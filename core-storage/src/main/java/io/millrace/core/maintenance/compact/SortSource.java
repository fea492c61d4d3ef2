package io.millrace.core.maintenance.compact;

import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Some files of one partition, as rows for a {@link RowSorter}.
 *
 * @param partition the number that stands for the partition in keys and values
 */
record SortSource(
    RewriteInput files,
    int partition,
    SortOrder.Curve curve,
    List<Field> sortColumns,
    List<List<Value>> sample)
    implements RowSorter.Source {
  @Override
  public RowSorter.Rows open() {
    return new Cursor();
  }

  private final class Cursor implements RowSorter.Rows {
    private final SortKeys sortKeys = new SortKeys(curve, sortColumns, sample);
    private final RowBytes values = new RowBytes();
    private final List<Field> fields = files.table().schema().recordFields();
    private final BatchReader reader = files.open(fields, false);
    private Batch batch = new Batch(List.of(), 0);
    private BytesVector keys = new BytesVector();
    private int row;

    @Override
    public boolean advance() {
      if (++row < batch.rowCount()) {
        return true;
      }
      Optional<Batch> next = reader.next();
      if (next.isEmpty()) {
        return false;
      }
      batch = next.get();
      row = 0;
      FlatVector[] columns =
          sortColumns.stream()
              .map(column -> (FlatVector) batch.column(Field.indexOf(fields, column.id())))
              .toArray(FlatVector[]::new);
      keys = sortKeys.encode(partition, columns, batch.rowCount());
      return true;
    }

    @Override
    public byte[] key() {
      return Arrays.copyOfRange(keys.data(), keys.start(row), keys.start(row) + keys.length(row));
    }

    @Override
    public byte[] value() {
      return values.encode(partition, batch.columns(), row);
    }

    @Override
    public void close() {
      reader.close();
    }
  }
}
