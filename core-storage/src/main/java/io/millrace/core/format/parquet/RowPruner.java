package io.millrace.core.format.parquet;

import io.millrace.core.format.file.Candidates;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.predicate.Predicate.ColumnTest;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** Rules out the rows of a file that cannot match a filter, without reading a data page. */
final class RowPruner {
  private final ParquetFile file;
  private final Map<Key, ChunkPruner> chunks = new HashMap<>();

  private record Key(Chunk chunk, AtomicType type) {}

  RowPruner(ParquetFile file) {
    this.file = file;
  }

  RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    return Candidates.of(filter, rows, test -> candidates(test, rows));
  }

  private RoaringBitmap candidates(ColumnTest test, RoaringBitmap rows) {
    Optional<SchemaNode> stored = file.schema().child(test.column().name());
    if (stored.isEmpty()) {
      return test.domain().includesNull() ? rows.clone() : new RoaringBitmap();
    }
    SchemaNode leaf = stored.get();
    AtomicType type = test.column().atomicType();
    if (leaf.isRepeated()) {
      throw leaf.mismatch(file.location(), type);
    }
    Conversion conversion = Conversions.between(leaf, type, file.location());
    RoaringBitmap admitted = new RoaringBitmap();
    for (long row = rows.nextValue(0); row >= 0 && row < file.rowCount(); ) {
      Chunk chunk = file.chunkAt(leaf, (int) row);
      ChunkPruner pruner =
          chunks.computeIfAbsent(
              new Key(chunk, type), key -> new ChunkPruner(chunk, type, conversion));
      admitted.or(pruner.candidates(test, rows));
      row = rows.nextValue(chunk.endRow());
    }
    return admitted;
  }
}
