package io.millrace.core.commit;

import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntBiFunction;

/**
 * Some rows of each batch, with its first {@code width} columns.
 *
 * @param selection writes the indexes of a batch's wanted rows to the array, and gives their number
 */
record SelectedRows(BatchReader source, int width, ToIntBiFunction<Batch, int[]> selection)
    implements BatchReader {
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
