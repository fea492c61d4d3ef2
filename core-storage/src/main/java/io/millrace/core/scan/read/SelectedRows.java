package io.millrace.core.scan.read;

import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.table.SystemFields;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import java.util.stream.Stream;

/**
 * Some rows of each batch, with its first {@code width} columns.
 *
 * @param selection writes the indexes of a batch's wanted rows to the array, and gives their number
 */
public record SelectedRows(BatchReader source, int width, ToIntBiFunction<Batch, int[]> selection)
    implements BatchReader {
  /**
   * Reads only the retractions, or only the other records, through an opener that is asked for the
   * kind too.
   */
  static BatchReader ofKinds(
      boolean retractions, List<Field> columns, Function<List<Field>, BatchReader> opener) {
    BatchReader records =
        opener.apply(Stream.concat(columns.stream(), Stream.of(SystemFields.VALUE_KIND)).toList());
    return new SelectedRows(
        records,
        columns.size(),
        (batch, kept) -> {
          long[] kinds = ((LongVector) batch.column(columns.size())).slots();
          int count = 0;
          for (int row = 0; row < batch.rowCount(); row++) {
            kept[count] = row;
            count += RowKind.isRetraction(kinds[row]) == retractions ? 1 : 0;
          }
          return count;
        });
  }

  @Override
  public Optional<Batch> next() {
    Optional<Batch> batch;
    do {
      batch = source.next().map(this::thin);
    } while (batch.isPresent() && batch.get().rowCount() == 0);
    return batch;
  }

  @Override
  public void close() {
    source.close();
  }

  private Batch thin(Batch batch) {
    int[] kept = new int[batch.rowCount()];
    int count = selection.applyAsInt(batch, kept);
    List<Vector> columns = batch.columns().subList(0, width);
    columns.forEach(column -> column.retain(kept, count));
    return new Batch(columns, count);
  }
}
