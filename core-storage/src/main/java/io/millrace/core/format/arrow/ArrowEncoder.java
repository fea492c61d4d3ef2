package io.millrace.core.format.arrow;

import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.LogOutput;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.LogOptions.Compression;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ipc.message.ArrowBlock;

/** Encodes an Arrow log file, holding at most a record batch in memory. */
public final class ArrowEncoder implements DataFileWriter.Encoder {
  // Small batches let a filter skip precisely, and large ones save requests and index. So batches
  // grow with the file, and each stays a small share of it.
  private static final int MIN_BATCH_ROWS = 4096;
  private static final int FILE_ROWS_PER_BATCH_ROW = 256;
  static final int BATCH_BYTES = 16 << 20;
  private static final int ROWS_PER_SIZE_CHECK = 512;
  private static final int MIN_COPIED_ROWS = MIN_BATCH_ROWS / 2;
  private static final int MIN_COPIED_BYTES = 128 << 10;
  private static final int ASSUMED_RATIO = 3;

  private final Compression compression;
  private final int level;
  private final BufferCodec codec = new BufferCodec();
  private final ArrowMessages messages;
  private final StatisticsWriter statistics;
  private final LogOutput out;
  private final List<ColumnEncoder> columns;
  private final List<ColumnEncoder> nodes = new ArrayList<>();
  private final List<ByteSink> buffers = new ArrayList<>();
  private final ByteSink message = new ByteSink();
  private final ByteSink body = new ByteSink();
  private final ByteSink entries = new ByteSink();
  private final List<ArrowBlock> blocks = new ArrayList<>();
  private int pendingRows;

  public ArrowEncoder(OutputStream stream, List<Field> fields, Options options) throws IOException {
    compression = options.get(LogOptions.COMPRESSION);
    level = options.get(LogOptions.ZSTD_LEVEL);
    messages = new ArrowMessages(fields);
    statistics = new StatisticsWriter(fields, options);
    columns = fields.stream().map(field -> new ColumnEncoder(field.type())).toList();
    columns.forEach(column -> column.flatten(nodes, buffers));
    out = new LogOutput(stream, fields, messages.header());
  }

  @Override
  public void append(Batch batch) throws IOException {
    out.audit(batch);
    for (int from = 0, to; from < batch.rowCount(); from = to) {
      to = from + rowsThatFit(batch, from);
      for (int i = 0; i < columns.size(); i++) {
        columns.get(i).append(batch.column(i), from, to);
      }
      statistics.add(batch, from, to);
      pendingRows += to - from;
      if (pendingRows == batchRows() || pendingBytes() >= BATCH_BYTES) {
        flush();
      }
    }
  }

  @Override
  public boolean copyAll(DataFileReader source) throws IOException {
    if (!(source instanceof ArrowReader reader)) {
      return false;
    }
    ArrowIndex index = reader.index();
    if (!out.shouldCopy(index.file(), MIN_COPIED_ROWS, MIN_COPIED_BYTES)
        || !statistics.canCopy(index)) {
      return false;
    }
    flush();
    out.copy(
        index.file(),
        (batch, bytes, start) -> {
          for (int piece = 0; piece < index.pieceCount(); piece++) {
            index.verify(batch, piece, bytes, start + index.start(batch, piece));
          }
          index.copyEntry(batch, entries);
          int head = index.length(batch, ArrowIndex.MESSAGE);
          blocks.add(new ArrowBlock(out.length(), head, index.file().length(batch) - head));
        });
    statistics.copy(index);
    return true;
  }

  @Override
  public long estimatedLength() {
    return out.estimatedLength(
        pendingBytes() / (compression == Compression.NONE ? 1 : ASSUMED_RATIO));
  }

  @Override
  public DataFileWriter.Summary finish() throws IOException {
    flush();
    statistics.writeTo(entries);
    return out.finish(
        messages.tail(blocks, tail -> out.appendIndex(tail, entries, ArrowIndex.TRAILER)));
  }

  @Override
  public void close() {
    codec.close();
  }

  /** At least one, so that a batch passes its size by no more than a row. */
  private int rowsThatFit(Batch batch, int from) {
    int count =
        Math.min(batch.rowCount() - from, Math.min(ROWS_PER_SIZE_CHECK, batchRows() - pendingRows));
    long room = BATCH_BYTES - pendingBytes();
    while (count > 1 && plainBytes(batch, from, from + count) > room) {
      count /= 2;
    }
    return count;
  }

  private static long plainBytes(Batch batch, int from, int to) {
    long bytes = 0;
    for (Vector column : batch.columns()) {
      bytes += plainBytes(column, from, to);
    }
    return bytes;
  }

  /** Roughly: every number and offset counts as a long. */
  private static long plainBytes(Vector vector, int from, int to) {
    long bytes = (long) Long.BYTES * (to - from);
    if (vector instanceof BytesVector strings) {
      for (int row = from; row < to; row++) {
        bytes += strings.length(row);
      }
    } else if (vector instanceof ListVector lists) {
      bytes += plainBytes(lists.elements(), lists.start(from), lists.start(to));
    } else if (vector instanceof StructVector structs) {
      for (int i = 0; i < structs.memberCount(); i++) {
        bytes += plainBytes(structs.member(i), from, to);
      }
    }
    return bytes;
  }

  private int batchRows() {
    int share = Integer.highestOneBit(out.rowCount() / FILE_ROWS_PER_BATCH_ROW);
    return Math.min(LogFile.MAX_BATCH_ROWS, Math.max(MIN_BATCH_ROWS, share));
  }

  private long pendingBytes() {
    long bytes = 0;
    for (ByteSink buffer : buffers) {
      bytes += buffer.size();
    }
    return bytes;
  }

  private void flush() throws IOException {
    if (pendingRows == 0) {
      return;
    }
    int[] ends = new int[buffers.size()];
    int limit = nodes.stream().mapToInt(ColumnEncoder::count).max().orElse(0);
    body.truncate(0);
    for (int i = 0; i < ends.length; i++) {
      limit = Math.max(limit, buffers.get(i).size());
      codec.compress(compression, level, buffers.get(i), body);
      ends[i] = body.size();
      ArrowMessages.pad(body);
    }
    message.truncate(0);
    messages.recordBatch(pendingRows, nodes, ends, compression, message);
    ArrowIndex.writeEntry(compression, limit, message, body, ends, entries);
    blocks.add(new ArrowBlock(out.length(), message.size(), body.size()));
    out.write(message);
    out.write(body);
    out.endBatch(message.size() + body.size(), pendingRows);
    statistics.endBatch();
    nodes.forEach(ColumnEncoder::clear);
    pendingRows = 0;
  }
}
