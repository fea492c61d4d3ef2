package io.millrace.core.format.file;

import io.millrace.core.MillraceException;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import io.millrace.core.value.vector.Vector;
import java.io.IOException;

/** Holds callers to the contract of a cursor, and reports damage with the file's name. */
public final class ForwardCursor implements ColumnCursor {
  private final Location file;
  private final int rowCount;
  private final Decoder decoder;
  private int nextRow;

  /** Appends the values at some rows, which are known to be valid, to empty vectors. */
  public interface Decoder {
    void decode(int[] rows, int count, Vector[] out) throws IOException;
  }

  public ForwardCursor(Location file, int rowCount, Decoder decoder) {
    this.file = file;
    this.rowCount = rowCount;
    this.decoder = decoder;
  }

  @Override
  public void read(int[] rows, int count, Vector[] out) {
    if (count > 0) {
      if (rows[0] < nextRow || rows[count - 1] >= rowCount) {
        throw new IllegalArgumentException(
            "Rows %d to %d are outside the unread rows [%d, %d) of %s"
                .formatted(rows[0], rows[count - 1], nextRow, rowCount, file));
      }
      nextRow = rows[count - 1] + 1;
    }
    for (Vector vector : out) {
      vector.clear();
    }
    try {
      decoder.decode(rows, count, out);
    } catch (UnfitValueException e) {
      throw new MillraceException(
          "Cannot read %s: %s. Rewrite the file without such values, or with a wider type."
              .formatted(file, e.getMessage()),
          e);
    } catch (IOException | RuntimeException e) {
      throw StorageException.damaged(file, e);
    }
  }
}
