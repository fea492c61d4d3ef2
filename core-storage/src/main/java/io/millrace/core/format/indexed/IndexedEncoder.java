package io.millrace.core.format.indexed;

import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.format.file.DataFileWriter;
import io.millrace.core.format.log.LogFile;
import io.millrace.core.format.log.LogOutput;
import io.millrace.core.format.log.Trailer;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Encodes an indexed log file, holding at most a block in memory. */
public final class IndexedEncoder implements DataFileWriter.Encoder {
  static final Trailer TRAILER = new Trailer("MLRI", 1, 0);

  // With four bytes of offset for each row, a block stays within the rows that a batch may have.
  private static final int BLOCK_BYTES = 64 << 10;
  private static final int MIN_COPIED_BYTES = BLOCK_BYTES / 4;

  private final LogOutput out;
  private final RowEncoder.Writer writer;
  private final ByteSink block = new ByteSink();
  private final ByteSink offsets = new ByteSink();
  private final ByteSink checksums = new ByteSink();

  public IndexedEncoder(OutputStream stream, List<Field> fields) throws IOException {
    ByteSink header = new ByteSink();
    TRAILER.appendMark(header);
    out = new LogOutput(stream, fields, header);
    writer = RowEncoder.of(fields);
  }

  @Override
  public void append(Batch batch) throws IOException {
    out.audit(batch);
    StructVector rows = new StructVector(batch.columns().toArray(Vector[]::new));
    for (int row = 0; row < batch.rowCount(); row++) {
      writer.write(rows, row, block);
      offsets.putInt(block.size());
      if (block.size() + offsets.size() >= BLOCK_BYTES) {
        flush();
      }
    }
  }

  @Override
  public boolean copyAll(DataFileReader source) throws IOException {
    if (!(source instanceof IndexedReader reader)
        || !out.shouldCopy(reader.file(), LogFile.MAX_BATCH_ROWS, MIN_COPIED_BYTES)) {
      return false;
    }
    flush();
    out.copy(
        reader.file(),
        (number, bytes, start) -> checksums.putInt(reader.verify(number, bytes, start)));
    return true;
  }

  @Override
  public long estimatedLength() {
    return out.estimatedLength((long) block.size() + offsets.size());
  }

  @Override
  public DataFileWriter.Summary finish() throws IOException {
    flush();
    ByteSink tail = new ByteSink();
    out.appendIndex(tail, checksums, TRAILER);
    return out.finish(tail);
  }

  private void flush() throws IOException {
    if (offsets.size() == 0) {
      return;
    }
    block.put(offsets);
    checksums.putInt(Checksums.of(block.array(), 0, block.size()));
    out.write(block);
    out.endBatch(block.size(), offsets.size() / Integer.BYTES);
    block.truncate(0);
    offsets.truncate(0);
  }
}
