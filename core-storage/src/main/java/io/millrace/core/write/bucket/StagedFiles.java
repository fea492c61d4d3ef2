package io.millrace.core.write.bucket;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRowEncoder;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.write.Rewrite;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;

/** Reads a write's uncommitted files, and hashes their keys. Not thread-safe. */
final class StagedFiles {
  private final TableStore target;
  private final List<Field> keyFields;
  private final BinaryRowEncoder encoder;

  StagedFiles(TableStore target) {
    this.target = target;
    this.keyFields = target.schema().keyFields();
    this.encoder = new BinaryRowEncoder(keyFields);
  }

  /** These files of one bucket as they are, to be merged. */
  static Section section(TableStore target, Bucket bucket, List<DataFile> files) {
    return Rewrite.section(target, bucket, files, DeletionVectors.NONE);
  }

  /** Adds the hashes of the files' keys that lie in {@code range}, each with {@code bucket}. */
  void collect(List<ManifestEntry> files, HashRange range, int bucket, KeyHashes into) {
    collect(
        files.stream().map(file -> section(target, file.bucket(), List.of(file.file()))).toList(),
        hash -> {
          if (range.contains(hash)) {
            into.add(hash, bucket);
          }
        });
  }

  /** Hands over the hash of each key. Only the key columns are read. */
  void collect(List<Section> sections, IntConsumer hashes) {
    try (BatchReader reader = open(sections, keyFields)) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        for (int hash : hashes(batch.get(), keyFields)) {
          hashes.accept(hash);
        }
      }
    }
  }

  /** Reads records in key order, retractions included. */
  BatchReader open(List<Section> sections, List<Field> columns) {
    TableSchema schema = target.schema();
    return ReadSpec.ofAll(target, Map.of(schema.id(), schema), columns, true)
        .openOrdered(new Split(sections));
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
