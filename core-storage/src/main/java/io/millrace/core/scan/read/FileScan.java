package io.millrace.core.scan.read;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen rows of a file that needs no merge. */
final class FileScan implements BatchReader {
  private final Runnable release;
  private final ColumnCursor cursor;
  private final RowChunks chunks;
  private final Vector[] columns;

  FileScan(TableFile file, RoaringBitmap rows, List<Field> columns, int batchSize) {
    this(file, rows, columns, batchSize, file::close);
  }

  FileScan(
      TableFile file, RoaringBitmap rows, List<Field> columns, int batchSize, Runnable release) {
    this.release = release;
    // A file whose rows an index has ruled out is never opened.
    this.cursor = rows.isEmpty() ? (positions, count, out) -> {} : file.columns(columns, rows);
    this.chunks = new RowChunks(rows, batchSize);
    this.columns = Vector.of(columns);
  }

  @Override
  public Optional<Batch> next() {
    int count = chunks.next();
    if (count == 0) {
      return Optional.empty();
    }
    cursor.read(chunks.positions(), count, columns);
    return Optional.of(Batch.of(columns, count));
  }

  @Override
  public void close() {
    release.run();
  }
}
