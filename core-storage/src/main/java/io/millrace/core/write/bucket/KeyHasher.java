package io.millrace.core.write.bucket;

import io.millrace.core.metadata.BinaryRowEncoder;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import java.util.List;
import java.util.function.Consumer;

/** Hashes the keys of a write's uncommitted files. Not thread-safe. */
final class KeyHasher {
  private final TableStore target;
  private final List<Field> keyFields;
  private final BinaryRowEncoder encoder;

  KeyHasher(TableStore target) {
    this.target = target;
    this.keyFields = target.schema().keyFields();
    this.encoder = new BinaryRowEncoder(keyFields);
  }

  /** Adds the hashes that lie in {@code range}, each with {@code bucket}. Only keys are read. */
  void collect(List<Section> sections, HashRange range, int bucket, KeyHashes into) {
    Consumer<Batch> collector =
        keys -> {
          for (int hash : hashes(keys, keyFields)) {
            if (range.contains(hash)) {
              into.add(hash, bucket);
            }
          }
        };
    RewriteInput.ofNew(target, sections).forEach(keyFields, true, collector);
  }

  /** The hash of each row's key, in a batch of these columns. */
  int[] hashes(Batch rows, List<Field> columns) {
    FlatVector[] keys =
        keyFields.stream()
            .map(field -> (FlatVector) rows.column(Field.indexOf(columns, field.id())))
            .toArray(FlatVector[]::new);
    int[] hashes = new int[rows.rowCount()];
    for (int row = 0; row < hashes.length; row++) {
      encoder.encode(keys, row);
      hashes[row] = encoder.hash();
    }
    return hashes;
  }
}
