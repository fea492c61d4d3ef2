package io.millrace.core.format.indexed;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.file.BatchCounts;
import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.FormatReader;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.LogSchema;
import io.millrace.core.format.log.ReadAhead;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** Reads an indexed log file, fetching only the blocks of wanted rows. It has no statistics. */
public final class IndexedReader extends FormatReader {
  private final LogFile file;
  private final ByteReader checksums;
  private final BatchCounts counts;
  private final BitSet counted = new BitSet();

  public IndexedReader(InputFile input, BatchCounts counts) {
    super(input);
    this.counts = counts;
    file = new LogFile(input, IndexedEncoder.TRAILER);
    checksums = file.details();
    check(
        checksums.remaining() == (long) Integer.BYTES * file.batches().size(),
        "its index does not fit its blocks");
  }

  @Override
  public int rowCount() {
    return file.batches().endRow();
  }

  @Override
  public boolean hasColumn(String name) {
    return LogSchema.indexOf(file.columns(), name) >= 0;
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    if (columns.isEmpty()) {
      return cursor((wanted, count, out) -> {});
    }
    return Prefetch.ahead(
        cursor(new Cursor(columns, rows)),
        input,
        ranges -> {
          ranges.keepGaps();
          IntStream.of(file.batches().holding(rows)).forEach(block -> file.announce(block, ranges));
        });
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

  private final class Cursor implements Decoder {
    private final RowDecoder.Reader reader;
    private final ReadAhead window;
    private final boolean areNumbers;
    // The block's rows; the offsets of their ends follow them.
    private ByteReader in = new ByteReader(new byte[0]);
    private int start;
    private int offsets;
    private int firstRow;
    private int endRow;

    Cursor(List<Field> columns, RoaringBitmap rows) {
      reader = new RowDecoder(input.location()).of("", columns, file.columns());
      window = new ReadAhead(file, rows);
      areNumbers = Vectors.areNumbers(columns);
    }

    @Override
    public double bytesAt(int[] rows, int count) {
      return areNumbers ? 0 : file.batches().bytesAt(rows, 0, count, file::length);
    }

    @Override
    public void decode(int[] rows, int count, Vector[] out) {
      StructVector records = new StructVector(out);
      for (int i = 0; i < count; i++) {
        if (rows[i] >= endRow) {
          enter(file.batches().partOf(rows[i]), records);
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
      ByteReader stored = window.fetch(block);
      start = stored.position();
      verify(block, stored.data(), start);
      int length = file.length(block) - file.batches().rowCount(block) * Integer.BYTES;
      check(length >= 0, "a block is too short for its rows");
      in = stored.part(length);
      offsets = start + length;
      firstRow = file.batches().firstRow(block);
      endRow = file.batches().endRow(block);
      if (!counted.get(block)) {
        counted.set(block);
        counts.add(1, 0, 0);
      }
    }
  }
}
