package io.millrace.core.scan.read;

import static java.util.Objects.requireNonNull;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.RowChunks;
import io.millrace.core.scan.merge.KeyEncoder;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Walks the key columns of one sorted run, and notes the rows at which it has given keys. */
final class KeyProbe implements AutoCloseable {
  private final Iterator<PlannedFile> files;
  private final Function<PlannedFile, MergeInput> opener;
  private final List<Field> keyFields;
  private final int batchSize;
  private final KeyEncoder encoder;
  private final Vector[] columns;
  private final Map<String, RoaringBitmap> found;
  private final int[] hits;
  private @Nullable OpenFile open;
  private FlatVector keys = new LongVector();
  private int row;
  private int size;

  /**
   * Prepares to search files that are in key order.
   *
   * @param opener gives a file with the rows that are worth reading
   * @param found takes the rows, by the name of their file
   */
  KeyProbe(
      List<PlannedFile> files,
      Function<PlannedFile, MergeInput> opener,
      ReadSpec spec,
      Map<String, RoaringBitmap> found) {
    this.files = files.iterator();
    this.opener = opener;
    this.keyFields = spec.schema().keyFields();
    this.batchSize = spec.batchSize();
    this.encoder = new KeyEncoder(keyFields);
    this.columns = Vectors.of(keyFields);
    this.found = found;
    this.hits = new int[batchSize];
  }

  /** Looks for ascending encoded keys, all of which follow those of earlier calls. */
  void find(FlatVector wanted, int count) {
    for (int next = 0; next < count && (row < size || nextChunk()); ) {
      OpenFile file = requireNonNull(open);
      int[] positions = file.chunks().positions();
      int hitCount = 0;
      while (next < count && row < size) {
        int order = keys.compare(row, wanted, next);
        if (order < 0) {
          row = keys.firstNotBelow(row + 1, size, wanted, next);
        } else if (order > 0) {
          next = wanted.firstNotBelow(next + 1, count, keys, row);
        } else {
          hits[hitCount++] = positions[row++];
          next++;
        }
      }
      if (hitCount > 0) {
        found
            .computeIfAbsent(file.file().meta().name(), name -> new RoaringBitmap())
            .addN(hits, 0, hitCount);
      }
    }
  }

  @Override
  public void close() {
    if (open != null) {
      open.file().close();
      open = null;
    }
  }

  private boolean nextChunk() {
    row = 0;
    size = 0;
    while (open != null || files.hasNext()) {
      if (open == null) {
        openNext();
      } else if ((size = open.chunks().next()) == 0) {
        close();
      } else {
        open.cursor().read(open.chunks().positions(), size, columns);
        keys = encoder.encode(columns, size);
        return true;
      }
    }
    return false;
  }

  private void openNext() {
    MergeInput input = opener.apply(files.next());
    try {
      if (!input.rows().isEmpty()) {
        ColumnCursor cursor = input.file().columns(keyFields, input.rows());
        open = new OpenFile(input.file(), cursor, new RowChunks(input.rows(), batchSize, cursor));
      }
    } finally {
      if (open == null) {
        input.file().close();
      }
    }
  }

  private record OpenFile(TableFile file, ColumnCursor cursor, RowChunks chunks) {}
}
