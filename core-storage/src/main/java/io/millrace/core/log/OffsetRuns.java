package io.millrace.core.log;

import io.millrace.core.io.Storage;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.value.Location;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The offsets of a log file's rows. They ascend, and the manifest has the first and the last. A
 * file with gaps between those has a sidecar that lists its runs of consecutive offsets.
 */
public final class OffsetRuns {
  private final long[] firstOffsets;
  // One longer: it ends with the number of rows.
  private final int[] firstRows;

  private OffsetRuns(long[] firstOffsets, int[] firstRows) {
    this.firstOffsets = firstOffsets;
    this.firstRows = firstRows;
  }

  /** Reads nothing for a file without gaps. */
  public static OffsetRuns of(Storage storage, Location dataFile, DataFile file) {
    long first = file.keys().minSequence();
    if (file.keys().maxSequence() - first + 1 == file.rowCount()) {
      return new Builder().add(first, Math.toIntExact(file.rowCount())).build();
    }
    return OffsetFile.read(storage, dataFile, file);
  }

  /** The number of the file's rows whose offset is less. */
  public int rowsBelow(long offset) {
    int run = floor(Arrays.binarySearch(firstOffsets, offset));
    return run < 0 ? 0 : firstRows[run] + (int) Math.min(length(run), offset - firstOffsets[run]);
  }

  public long offsetAt(int row) {
    int run = floor(Arrays.binarySearch(firstRows, Objects.checkIndex(row, rowCount())));
    return firstOffsets[run] + row - firstRows[run];
  }

  public int rowCount() {
    return firstRows[firstOffsets.length];
  }

  /** The offsets of the rows that are left. */
  public OffsetRuns without(RoaringBitmap rows) {
    Builder kept = new Builder();
    PeekableIntIterator gone = rows.getIntIterator();
    int from = 0;
    while (gone.hasNext()) {
      int row = gone.next();
      kept.add(this, from, row);
      from = row + 1;
    }
    return kept.add(this, from, rowCount()).build();
  }

  /** The new file at {@code dataFile} with these offsets, and with a sidecar if they have gaps. */
  public DataFile giveTo(Storage storage, Location dataFile, DataFile file) {
    DataFile numbered = file.withSequences(offsetAt(0), offsetAt(rowCount() - 1));
    return runCount() == 1
        ? numbered
        : numbered.withSidecars(
            Stream.concat(
                    file.rare().extraFiles().stream(),
                    Stream.of(OffsetFile.write(storage, dataFile, this).name()))
                .toList());
  }

  /** The file without the sidecar that has its offsets, so that it can be given others. */
  static DataFile forgottenBy(DataFile file) {
    return file.withSidecars(
        file.rare().extraFiles().stream().filter(name -> !OffsetFile.isOne(name)).toList());
  }

  int runCount() {
    return firstOffsets.length;
  }

  long firstOffset(int run) {
    return firstOffsets[run];
  }

  int length(int run) {
    return firstRows[run + 1] - firstRows[run];
  }

  private static int floor(int searchResult) {
    return searchResult >= 0 ? searchResult : -searchResult - 2;
  }

  /** Gathers ascending offsets. */
  public static final class Builder {
    private long[] firstOffsets = new long[1];
    private int[] firstRows = new int[2];
    private int runs;
    private long end;

    /** Adds the offsets of the rows from {@code from} up to, but without, {@code to}. */
    public Builder add(OffsetRuns source, int from, int to) {
      int row = from;
      for (int run = floor(Arrays.binarySearch(source.firstRows, from)); row < to; run++) {
        int count = Math.min(to, source.firstRows[run + 1]) - row;
        add(source.firstOffsets[run] + row - source.firstRows[run], count);
        row += count;
      }
      return this;
    }

    Builder add(long first, int count) {
      if (first < end) {
        throw new IllegalStateException("Offset %d follows offset %d".formatted(first, end - 1));
      }
      if (runs == 0 || first > end) {
        if (runs == firstOffsets.length) {
          firstOffsets = Arrays.copyOf(firstOffsets, 2 * runs);
          firstRows = Arrays.copyOf(firstRows, 2 * runs + 1);
        }
        firstOffsets[runs++] = first;
        firstRows[runs] = firstRows[runs - 1];
      }
      firstRows[runs] = Math.addExact(firstRows[runs], count);
      end = first + count;
      return this;
    }

    public OffsetRuns build() {
      return new OffsetRuns(Arrays.copyOf(firstOffsets, runs), Arrays.copyOf(firstRows, runs + 1));
    }
  }
}
