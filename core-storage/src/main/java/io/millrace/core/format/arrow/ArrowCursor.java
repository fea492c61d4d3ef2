package io.millrace.core.format.arrow;

import io.millrace.core.format.file.ForwardCursor;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.io.fetch.Ranges;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Vector;
import java.util.BitSet;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Decodes some columns at ascending rows, fetching a record batch when it first needs it. */
final class ArrowCursor implements ForwardCursor.Decoder {
  private final LogFile file;
  private final BatchTally tally;
  private final ColumnDecoder[] columns;
  private final int[] pieces;
  private final StoredBatch stored;
  private int firstRow;
  private int endRow;

  ArrowCursor(
      ArrowIndex index,
      BufferCodec codec,
      BatchTally tally,
      List<Field> wanted,
      RoaringBitmap rows) {
    this.file = index.file();
    this.tally = tally;
    BitSet needed = new BitSet();
    columns =
        ColumnDecoder.of(
            file.input().location(), "", wanted, file.columns(), ArrowIndex.FIRST_BUFFER, needed);
    pieces = needed.stream().toArray();
    stored = new StoredBatch(index, codec, pieces, rows);
  }

  @Override
  public void decode(int[] rows, int count, Vector[] out) {
    for (int i = 0, length; i < count; i += length) {
      if (rows[i] >= endRow) {
        enter(file.batchOf(rows[i]), out);
      }
      length = runLength(rows, i, Math.min(count - i, endRow - rows[i]));
      int from = rows[i] - firstRow;
      for (int column = 0; column < columns.length; column++) {
        columns[column].append(from, from + length, out[column]);
      }
    }
  }

  void announce(RoaringBitmap rows, Ranges ranges) {
    ranges.keepGaps();
    if (pieces.length > 0) {
      file.batchesWith(rows).forEach(batch -> stored.announce(batch, ranges));
    }
  }

  private void enter(int batch, Vector[] out) {
    for (Vector vector : out) {
      vector.detach();
    }
    if (pieces.length > 0) {
      stored.fetch(batch);
      tally.fetched(batch, pieces);
    }
    for (ColumnDecoder column : columns) {
      column.load(stored, file.rowCount(batch));
    }
    firstRow = file.firstRow(batch);
    endRow = file.firstRow(batch + 1);
  }

  /** How many rows from {@code rows[from]} on are consecutive, up to {@code most}. */
  private static int runLength(int[] rows, int from, int most) {
    if (rows[from + most - 1] - rows[from] == most - 1) {
      return most;
    }
    int length = 1;
    while (rows[from + length] - rows[from] == length) {
      length++;
    }
    return length;
  }
}
