package io.millrace.core.format.indexed;

import static io.millrace.core.format.file.FormatException.check;

import io.millrace.core.format.file.BatchCounts;
import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.ForwardCursor;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.LogSchema;
import io.millrace.core.format.log.ReadAhead;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.BitSet;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Reads an indexed log file, fetching only the blocks of wanted rows. Not thread-safe. */
public final class IndexedReader implements DataFileReader {
  private final LogFile file;
  private final ByteReader checksums;
  private final BatchCounts counts;
  private final BitSet counted = new BitSet();

  /** Reads the index. The input is closed with the reader, but not if this fails. */
  public IndexedReader(InputFile input, BatchCounts counts) {
    this.counts = counts;
    try {
      file = new LogFile(input, IndexedEncoder.TRAILER);
      checksums = file.details();
      check(
          checksums.remaining() == (long) Integer.BYTES * file.batchCount(),
          "its index does not fit its blocks");
    } catch (RuntimeException e) {
      throw StorageException.damaged(input.location(), e);
    }
  }

  @Override
  public int rowCount() {
    return file.rowCount();
  }

  @Override
  public boolean hasColumn(String name) {
    return LogSchema.indexOf(file.columns(), name) >= 0;
  }

  /** The format keeps no statistics of blocks. */
  @Override
  public RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    return rows.clone();
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    Location location = file.input().location();
    if (columns.isEmpty()) {
      return new ForwardCursor(location, rowCount(), (wanted, count, out) -> {});
    }
    return Prefetch.ahead(
        new ForwardCursor(location, rowCount(), new Cursor(columns, rows)),
        file.input(),
        ranges -> {
          ranges.keepGaps();
          file.batchesWith(rows).forEach(block -> file.announce(block, ranges));
        });
  }

  @Override
  public void close() {
    file.input().close();
  }

  LogFile file() {
    return file;
  }

  /** Gives the checksum of the block that begins at {@code bytes[start]}, if it is intact. */
  int verify(int block, byte[] bytes, int start) {
    int checksum = ByteReader.intAt(checksums.data(), checksums.position() + block * Integer.BYTES);
    Checksums.verify(bytes, start, file.length(block), checksum, "a block");
    return checksum;
  }

  private final class Cursor implements ForwardCursor.Decoder {
    private final RowDecoder.Reader reader;
    private final ReadAhead window;
    // The block's rows; the offsets of their ends follow them.
    private ByteReader in = new ByteReader(new byte[0], 0, 0);
    private int start;
    private int offsets;
    private int firstRow;
    private int endRow;

    Cursor(List<Field> columns, RoaringBitmap rows) {
      reader = new RowDecoder(file.input().location()).of("", columns, file.columns());
      window = new ReadAhead(file, rows);
    }

    @Override
    public void decode(int[] rows, int count, Vector[] out) {
      StructVector records = new StructVector(out);
      for (int i = 0; i < count; i++) {
        if (rows[i] >= endRow) {
          enter(file.batchOf(rows[i]), records);
        }
        int row = rows[i] - firstRow;
        if (row > 0) {
          in.take(end(row - 1) - in.position());
        }
        reader.read(in, records);
        check(in.position() == end(row), "a row does not end at its offset");
      }
    }

    private long end(int row) {
      return (long) start + ByteReader.intAt(in.data(), offsets + row * Integer.BYTES);
    }

    private void enter(int block, Vector borrower) {
      if (!window.holds(block)) {
        borrower.detach();
      }
      start = window.fetch(block);
      verify(block, window.bytes(), start);
      int length = file.length(block) - file.rowCount(block) * Integer.BYTES;
      check(length >= 0, "a block is too short for its rows");
      in = new ByteReader(window.bytes(), start, length);
      offsets = start + length;
      firstRow = file.firstRow(block);
      endRow = file.firstRow(block + 1);
      if (!counted.get(block)) {
        counted.set(block);
        counts.add(1, 0, 0);
      }
    }
  }
}
