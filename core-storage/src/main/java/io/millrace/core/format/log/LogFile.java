package io.millrace.core.format.log;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.file.RowRanges;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.fetch.Ranges;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import java.util.List;

/**
 * An open log file, by the part of its index that both formats have. Its rows lie in batches, one
 * after another: Arrow's record batches, or the blocks of an indexed file.
 */
public final class LogFile {
  public static final int MAX_BATCH_ROWS = 1 << 16;

  private final InputFile input;
  private final List<Field> columns;
  // Of each batch, and then the end of the last.
  private final long[] positions;
  private final RowRanges batches;
  private final long summaryPosition;
  private final int summaryLength;
  private final int summaryChecksum;
  private final ByteReader details;

  /** Reads the index. Damage is left for the caller to report with the file's name. */
  public LogFile(InputFile input, Trailer trailer) {
    this.input = input;
    ByteReader in = trailer.readIndex(input);
    long indexPosition = trailer.indexPosition(input, in.remaining());
    summaryLength = in.readVarInt();
    summaryChecksum = in.readInt();
    summaryPosition = indexPosition - summaryLength;
    columns = LogSchema.read(in);
    int count = in.readVarInt();
    check(count <= in.remaining() / 2, "its index is too short for its batches");
    positions = new long[count + 1];
    int[] firstRows = new int[count + 1];
    positions[0] = in.readVarInt();
    for (int batch = 0; batch < count; batch++) {
      positions[batch + 1] = positions[batch] + in.readVarInt();
      int rows = in.readVarInt();
      firstRows[batch + 1] = firstRows[batch] + rows;
      check(
          rows > 0 && rows <= MAX_BATCH_ROWS && firstRows[batch + 1] > 0,
          "a batch has an impossible number of rows");
    }
    check(positions[count] <= summaryPosition, "its batches are longer than the file");
    batches = new RowRanges(firstRows);
    details = in;
  }

  public InputFile input() {
    return input;
  }

  public List<Field> columns() {
    return columns;
  }

  /** What the index holds for this format alone. */
  public ByteReader details() {
    return details.fork();
  }

  public RowRanges batches() {
    return batches;
  }

  /** Also takes the number after the last batch's. */
  public long position(int batch) {
    return positions[batch];
  }

  public int length(int batch) {
    return (int) (positions[batch + 1] - positions[batch]);
  }

  /** False if its bounds were too long to be worth storing. */
  boolean hasSummary() {
    return summaryLength > 0
        || columns.stream().noneMatch(column -> column.type() instanceof AtomicType);
  }

  /** Announces a whole batch. */
  public void announce(int batch, Ranges ranges) {
    ranges.add(batches.firstRow(batch), position(batch), position(batch + 1));
  }

  /** The exact statistics of the whole file, which only copying needs and so fetches. */
  List<ColumnStats> summary() {
    byte[] bytes = input.read(summaryPosition, summaryLength);
    Checksums.verify(bytes, 0, bytes.length, summaryChecksum, "its summary");
    ByteReader in = new ByteReader(bytes);
    return columns.stream()
        .map(
            column ->
                column.type() instanceof AtomicType type
                    ? StatsCodec.read(in, type)
                    : ColumnStats.UNKNOWN)
        .toList();
  }
}
