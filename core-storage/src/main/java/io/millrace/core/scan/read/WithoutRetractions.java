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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drops the retractions among records whose last column is their kind, and then that column. */
record WithoutRetractions(BatchReader records, int columnCount) implements BatchReader {
  /** Reads {@code columns} through {@code opener}, which is asked for the kind as well. */
  static BatchReader over(List<Field> columns, Function<List<Field>, BatchReader> opener) {
    return new WithoutRetractions(
        opener.apply(Stream.concat(columns.stream(), Stream.of(SystemFields.VALUE_KIND)).toList()),
        columns.size());
  }

  @Override
  public Optional<Batch> next() {
    for (Optional<Batch> next = records.next(); next.isPresent(); next = records.next()) {
      Batch batch = next.get();
      long[] kinds = ((LongVector) batch.column(columnCount)).slots();
      int[] kept =
          IntStream.range(0, batch.rowCount())
              .filter(row -> !RowKind.isRetraction(kinds[row]))
              .toArray();
      if (kept.length > 0) {
        List<Vector> columns = batch.columns().subList(0, columnCount);
        columns.forEach(column -> column.retain(kept, kept.length));
        return Optional.of(new Batch(columns, kept.length));
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    records.close();
  }
}
