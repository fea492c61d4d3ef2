package io.millrace.core.format.deletion;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.Storage;
import io.millrace.core.io.fetch.Prefetcher;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.value.Location;
import java.io.Serializable;
import java.util.OptionalLong;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where one data file's deletion vector is stored.
 *
 * @param fileLength the length of the whole of {@code file}, which may hold many vectors
 */
public record DeletionVector(Location file, long fileLength, IndexEntry.VectorRange range)
    implements Serializable {

  /** The number of deleted rows, unless an old release wrote the vector. */
  public OptionalLong cardinality() {
    return range.cardinality() == null
        ? OptionalLong.empty()
        : OptionalLong.of(range.cardinality());
  }

  /** The deleted positions, given that the data file has {@code rowCount} rows. */
  public RoaringBitmap read(Storage storage, long rowCount) {
    return read(open(storage, new Prefetcher()), rowCount);
  }

  /** Opens the vector's file. On a costly store, the vector is then on its way. */
  public InputFile open(Storage storage, Prefetcher prefetcher) {
    return prefetcher.open(
        storage.open(file, fileLength), ranges -> VectorFile.announce(range, ranges));
  }

  /** Reads from what {@link #open} gave, and closes that. */
  public RoaringBitmap read(InputFile input, long rowCount) {
    try (VectorFile vectors = new VectorFile(input)) {
      return vectors.positions(range, rowCount);
    }
  }
}
