package io.millrace.core.format.file;

import static io.millrace.core.io.codec.FormatException.decoding;

import io.millrace.core.MillraceException;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.vector.Vector;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.roaringbitmap.RoaringBitmap;

/** What the readers of all formats do alike. It owns its input. Not thread-safe. */
public abstract class FormatReader implements DataFileReader {
  protected final InputFile input;

  /** Appends the values at some rows, which are known to be valid, to empty vectors. */
  public interface Decoder {
    void decode(int[] rows, int count, Vector[] out) throws IOException;

    /** See {@link RowWeights}. */
    default double bytesAt(int[] rows, int count) throws IOException {
      return 0;
    }
  }

  protected FormatReader(InputFile input) {
    this.input = input;
  }

  /** Reads a file's footer or index. If that fails, the input is closed. */
  public static <T extends DataFileReader> T open(InputFile input, Callable<T> opener) {
    try {
      return decoding(input.location(), opener);
    } catch (RuntimeException e) {
      try (input) {
        throw e;
      }
    }
  }

  @Override
  public RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    return filter.fold(
        test ->
            hasColumn(test.column().name())
                ? decoding(input.location(), () -> mayPass(test, rows))
                : test.domain().includesNull() ? rows.clone() : new RoaringBitmap(),
        operands -> {
          RoaringBitmap common = rows.clone();
          operands.forEach(common::and);
          return common;
        },
        operands -> RoaringBitmap.or(operands.iterator()));
  }

  @Override
  public void close() {
    input.close();
  }

  /** A new bitmap of those rows that may pass a test of a column which the file has. */
  protected RoaringBitmap mayPass(Predicate.ColumnTest test, RoaringBitmap rows)
      throws IOException {
    return rows.clone();
  }

  /** Holds callers to the contract of a cursor, and reports damage with the file's name. */
  protected final ColumnCursor cursor(Decoder decoder) {
    return new ColumnCursor() {
      private int nextRow;

      @Override
      public double bytesAt(int[] rows, int count) {
        return decoding(input.location(), () -> decoder.bytesAt(rows, count));
      }

      @Override
      public void read(int[] rows, int count, Vector[] out) {
        if (count > 0) {
          if (rows[0] < nextRow || rows[count - 1] >= rowCount()) {
            throw new IllegalArgumentException(
                "Rows %d to %d are outside the unread rows [%d, %d) of %s"
                    .formatted(rows[0], rows[count - 1], nextRow, rowCount(), input.location()));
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
                  .formatted(input.location(), e.getMessage()),
              e);
        } catch (IOException | RuntimeException e) {
          throw StorageException.damaged(input.location(), e);
        }
      }
    };
  }
}
