package io.millrace.core.write.bucket;

import io.millrace.core.metadata.BinaryRowEncoder;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import java.util.List;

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

  /** Adds the hashes of all records, and gives the set that is kept of them. Only keys are read. */
  int[] collect(List<Section> sections, HashSample into) {
    RewriteInput.ofNew(target, sections)
        .forEach(keyFields, true, keys -> into.addAll(hashes(keys, keyFields)));
    return into.toSet();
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
