package io.millrace.core.commit;

import io.millrace.core.scan.read.KeyJoin;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** The first columns of one side, at the keys that another lacks, in order. */
final class KeyDifference implements BatchReader {
  private final KeyJoin.Side kept;
  private final KeyJoin.Side removed;
  private final KeyJoin join;
  private final Vector[] columns;

  KeyDifference(List<Field> fields, KeyJoin.Side kept, KeyJoin.Side removed) {
    this.kept = kept;
    this.removed = removed;
    join = new KeyJoin(kept, removed);
    columns = Vectors.of(fields);
  }

  @Override
  public Optional<Batch> next() {
    while (join.next() && !kept.isExhausted()) {
      int[] rows =
          IntStream.range(0, join.size())
              .filter(i -> removed.rows()[i] == KeyJoin.ABSENT)
              .map(i -> kept.rows()[i])
              .toArray();
      if (rows.length > 0) {
        for (int i = 0; i < columns.length; i++) {
          columns[i].clear();
          columns[i].appendRows(kept.column(i), rows, 0, rows.length);
        }
        return Optional.of(Batch.of(columns, rows.length));
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    join.close();
  }
}
