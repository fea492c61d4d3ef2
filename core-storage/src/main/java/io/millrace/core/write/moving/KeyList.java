package io.millrace.core.write.moving;

import io.millrace.core.scan.merge.KeyEncoder;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The keys of one task, in memory and in order. Each is known by its index. */
final class KeyList {
  private final List<Field> keyFields;
  private final KeyEncoder encoder;
  private final FlatVector keys;

  /** Takes in all that a reader of the key columns has, and closes it. */
  KeyList(List<Field> keyFields, BatchReader reader) {
    this.keyFields = keyFields;
    encoder = new KeyEncoder(keyFields);
    keys =
        keyFields.size() == 1
            ? (FlatVector) Vectors.of(keyFields.get(0).type())
            : new BytesVector();
    try (reader) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        keys.appendRange(encode(batch.get(), keyFields), 0, batch.get().rowCount());
      }
    }
  }

  /** The heap that the keys take, with what a task notes about each. */
  long bytes() {
    return keys.retainedBytes() + (long) KeySpan.BOOKKEEPING_BYTES_PER_KEY * keys.size();
  }

  int size() {
    return keys.size();
  }

  /**
   * Hands over each batch of a reader in key order, with its rows' keys, and closes the reader. A
   * key that is not here is negative.
   */
  void match(BatchReader reader, List<Field> columns, BiConsumer<Batch, int[]> action) {
    int from = 0;
    try (reader) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        FlatVector wanted = encode(batch.get(), columns);
        int[] indexes = new int[batch.get().rowCount()];
        for (int row = 0; row < indexes.length; row++) {
          from = keys.firstNotBelow(from, keys.size(), wanted, row);
          indexes[row] = from < keys.size() && keys.compare(from, wanted, row) == 0 ? from : -1;
        }
        action.accept(batch.get(), indexes);
      }
    }
  }

  private FlatVector encode(Batch batch, List<Field> columns) {
    return encoder.encode(
        keyFields.stream()
            .map(field -> batch.column(Field.indexOf(columns, field.id())))
            .toArray(Vector[]::new),
        batch.rowCount());
  }
}
