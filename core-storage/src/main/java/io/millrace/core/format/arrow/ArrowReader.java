package io.millrace.core.format.arrow;

import io.millrace.core.format.file.BatchCounts;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.FormatReader;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.LogSchema;
import io.millrace.core.format.log.StatsCodec;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.io.fetch.Ranges;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen columns of an Arrow log file at chosen rows. */
public final class ArrowReader extends FormatReader {
  private final LogFile file;
  private final ArrowIndex index;
  private final BatchTally tally;
  private final BufferCodec codec = new BufferCodec();

  public ArrowReader(InputFile input, BatchCounts counts) {
    super(input);
    file = new LogFile(input, ArrowIndex.TRAILER);
    index = new ArrowIndex(file);
    tally = new BatchTally(counts);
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
  public RoaringBitmap candidates(Predicate filter, RoaringBitmap rows) {
    RoaringBitmap admitted = super.candidates(filter, rows);
    for (int batch : file.batches().holding(rows)) {
      if (!file.batches().holdsAny(batch, admitted)) {
        tally.ruledOut(batch);
      }
    }
    return admitted;
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    Cursor decoder = new Cursor(columns, rows);
    return Prefetch.ahead(cursor(decoder), input, ranges -> decoder.announce(rows, ranges));
  }

  @Override
  public void close() {
    codec.close();
    super.close();
  }

  ArrowIndex index() {
    return index;
  }

  @Override
  protected RoaringBitmap mayPass(Predicate.ColumnTest test, RoaringBitmap rows) {
    int column = LogSchema.indexOf(file.columns(), test.column().name());

    Optional<ByteReader> statistics = index.statistics(column);
    if (statistics.isEmpty()) {
      return rows.clone();
    }
    DataType type = file.columns().get(column).type();
    LogSchema.requireMatch(input.location(), test.column().name(), test.column().type(), type);
    RoaringBitmap admitted = new RoaringBitmap();
    for (int batch = 0; batch < file.batches().size(); batch++) {
      if (admits(test.domain(), StatsCodec.read(statistics.get(), type))) {
        admitted.add(file.batches().firstRow(batch), (long) file.batches().endRow(batch));
      }
    }
    admitted.and(rows);
    return admitted;
  }

  // Unlike those of other formats, these bounds cover NaN and tell the zeros apart. The lower one
  // is missing only where every value is null.
  private static boolean admits(Domain domain, ColumnStats stats) {
    return (domain.includesNull() && !Objects.equals(stats.nullCount(), 0L))
        || (stats.min() != null && domain.overlaps(stats.min(), stats.max()));
  }

  /** Decodes some columns at ascending rows, fetching a record batch when it first needs it. */
  private final class Cursor implements Decoder {

    private final ColumnDecoder[] columns;
    private final int[] pieces;
    private final long varyingColumns;
    private final StoredBatch stored;
    private int firstRow;
    private int endRow;

    Cursor(List<Field> wanted, RoaringBitmap rows) {

      BitSet needed = new BitSet();
      columns =
          ColumnDecoder.of(
              input.location(), "", wanted, file.columns(), ArrowIndex.FIRST_BUFFER, needed);
      pieces = needed.stream().toArray();
      varyingColumns = wanted.stream().filter(each -> !Vectors.areNumbers(List.of(each))).count();
      stored = new StoredBatch(index, codec, pieces, rows);
    }

    @Override
    public void decode(int[] rows, int count, Vector[] out) {
      for (int i = 0, length; i < count; i += length) {
        if (rows[i] >= endRow) {
          enter(file.batches().partOf(rows[i]), out);
        }
        length = runLength(rows, i, Math.min(count - i, endRow - rows[i]));
        int from = rows[i] - firstRow;
        for (int column = 0; column < columns.length; column++) {
          columns[column].append(from, from + length, out[column]);
        }
      }
    }

    @Override
    public double bytesAt(int[] rows, int count) {
      return varyingColumns == 0 ? 0 : file.batches().bytesAt(rows, 0, count, this::plainBytes);
    }

    /**
     * The index has the size of the longest buffer. Only a large row takes a batch past its size.
     */
    private double plainBytes(int batch) {
      long longest = index.limit(batch);
      return (double)
          Math.min(longest * varyingColumns, Math.max(longest, ArrowEncoder.BATCH_BYTES));
    }

    void announce(RoaringBitmap rows, Ranges ranges) {
      ranges.keepGaps();
      if (pieces.length > 0) {
        IntStream.of(file.batches().holding(rows)).forEach(batch -> stored.announce(batch, ranges));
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
        column.load(stored, file.batches().rowCount(batch));
      }
      firstRow = file.batches().firstRow(batch);
      endRow = file.batches().endRow(batch);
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

  /** Counts each batch and buffer of a file once, however many filters and cursors come to it. */
  private final class BatchTally {
    private final BatchCounts counts;
    private final BitSet skipped = new BitSet();
    // For each batch that was read, the pieces fetched so far.
    private final Map<Integer, BitSet> fetched = new HashMap<>();

    BatchTally(BatchCounts counts) {
      this.counts = counts;
    }

    void ruledOut(int batch) {
      if (!skipped.get(batch) && !fetched.containsKey(batch)) {
        skipped.set(batch);
        counts.add(0, 1, file.length(batch));
      }
    }

    void fetched(int batch, int[] pieces) {
      BitSet known = fetched.get(batch);
      if (known == null) {
        known = new BitSet();
        fetched.put(batch, known);
        int length = file.length(batch);
        long body = (long) length - index.length(batch, ArrowIndex.MESSAGE);
        counts.add(1, skipped.get(batch) ? -1 : 0, skipped.get(batch) ? body - length : body);
      }
      for (int piece : pieces) {
        if (!known.get(piece)) {
          known.set(piece);
          counts.add(0, 0, -ArrowMessages.align(index.length(batch, piece)));
        }
      }
    }
  }
}
