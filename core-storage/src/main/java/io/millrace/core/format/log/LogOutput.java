package io.millrace.core.format.log;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.BatchAudit;
import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.file.FileOutput;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Writes the batches of a log file, and gathers what {@link LogFile} reads back. */
public final class LogOutput {
  // Rows are numbered by ints, and rows that compress to nothing would never fill a file.
  private static final int FULL_ROWS = 1 << 30;

  // The summary holds whole values, uncompressed. It must stay a small part of a file.
  private static final int FREE_SUMMARY_BYTES = 4096;
  private static final int FILE_BYTES_PER_SUMMARY_BYTE = 16;

  private final FileOutput out;
  private final List<Field> columns;
  private final BatchAudit audit;
  private final ByteSink schema = new ByteSink();
  private final ByteSink batches = new ByteSink();
  private final int headerLength;

  private int batchCount;
  private int rowCount;

  /** A format's part in copying a batch. */
  public interface Copier {
    /** Fails unless the batch that begins at {@code bytes[start]} is intact; else notes it. */
    void accept(int batch, byte[] bytes, int start);
  }

  public LogOutput(OutputStream out, List<Field> columns, ByteSink header) throws IOException {
    this.out = new FileOutput(out);
    this.columns = columns;
    audit = new BatchAudit(columns);
    LogSchema.write(columns, schema);
    headerLength = header.size();
    write(header);
  }

  public long length() {
    return out.getPos();
  }

  public int rowCount() {
    return rowCount;
  }

  public long estimatedLength(long pendingBytes) {
    return rowCount >= FULL_ROWS ? Long.MAX_VALUE : length() + pendingBytes;
  }

  /** Checks rows that are about to be encoded, and adds them to the summary. */
  public void audit(Batch batch) {
    audit.add(batch);
  }

  /** Writes bytes that belong to the next batch, or that follow the last. */
  public void write(ByteSink bytes) throws IOException {
    out.write(bytes.array(), 0, bytes.size());
  }

  /** Notes that the bytes written last are a batch. */
  public void endBatch(int batchLength, int rows) {
    if (rows > Integer.MAX_VALUE - rowCount) {
      throw new MillraceException(
          "A log file cannot hold more than %d rows. Lower 'log.segment.file-size'."
              .formatted(Integer.MAX_VALUE));
    }
    batches.putVarint(batchLength);
    batches.putVarint(rows);
    batchCount++;
    rowCount += rows;
  }

  /** Whether a file has these columns, a summary, and batches that on average reach either size. */
  public boolean shouldCopy(LogFile source, int minRows, int minBytes) {
    long count = source.batches().size();
    long bytes = source.position(source.batches().size()) - source.position(0);
    return LogSchema.areAlike(columns, source.columns())
        && source.hasSummary()
        && (source.batches().endRow() >= count * minRows || bytes >= count * minBytes);
  }

  /** Appends every batch of a file that {@link #shouldCopy} accepts. */
  public void copy(LogFile source, Copier copier) throws IOException {
    ReadAhead window =
        new ReadAhead(source, RoaringBitmap.bitmapOfRange(0, source.batches().endRow()));
    try {
      audit.add(source.summary());
      for (int batch = 0; batch < source.batches().size(); batch++) {
        ByteReader stored = window.fetch(batch);
        copier.accept(batch, stored.data(), stored.position());
        out.write(stored.data(), stored.position(), stored.remaining());

        endBatch(source.length(batch), source.batches().rowCount(batch));
      }
    } catch (FormatException e) {
      throw StorageException.damaged(source.input().location(), e);
    }
  }

  /** Appends the summary, the index with a format's own details, and the trailer. */
  public void appendIndex(ByteSink tail, ByteSink details, Trailer trailer) {
    int summaryStart = tail.size();
    List<ColumnStats> summary =
        audit.stats().stream().filter(stats -> stats.nullCount() != null).toList();
    if (summary.stream().mapToLong(StatsCodec::boundBytes).sum()
        <= Math.max(FREE_SUMMARY_BYTES, length() / FILE_BYTES_PER_SUMMARY_BYTE)) {
      summary.forEach(stats -> StatsCodec.write(stats, tail));
    }
    int indexStart = tail.size();
    tail.putVarint(indexStart - summaryStart);
    tail.putInt(Checksums.of(tail.array(), summaryStart, indexStart - summaryStart));
    tail.put(schema);
    tail.putVarint(batchCount);
    tail.putVarint(headerLength);
    tail.put(batches);
    tail.put(details);
    trailer.append(tail, indexStart);
  }

  /** Writes the file's last bytes. */
  public DataFileWriter.Summary finish(ByteSink tail) throws IOException {
    write(tail);
    return new DataFileWriter.Summary(length(), audit.stats());
  }
}
