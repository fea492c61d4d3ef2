package io.millrace.core.format.avro;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.io.fetch.Ranges;
import io.millrace.core.metadata.AvroHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.roaringbitmap.RoaringBitmap;

/**
 * An open container file, and where its blocks are. Avro has no index, so opening walks from one
 * block's head to the next, which also finds a file that was cut short.
 *
 * <pre>
 * magic | metadata | sync | for each block: row count, length, compressed rows, sync
 * </pre>
 */
final class Container {
  private static final int MAX_BLOCK_HEAD_BYTES = 20;
  private static final int SYNC_BYTES = DataFileConstants.SYNC_SIZE;

  // Avro's reader fills a buffer, and so reads on past the end of a block.
  private static final int OVERSHOOT_BYTES = 16 * 1024;
  private static final int WALK_STEP_BYTES = 256 * 1024;

  private final InputFile input;
  private final org.apache.avro.file.DataFileReader<?> blocks;
  // Block i is at positions[i], and has the rows [firstRows[i], firstRows[i + 1]).
  private long[] positions = new long[1];
  private int[] firstRows = new int[1];
  private int blockCount;

  Container(InputFile input) throws IOException {
    this.input = input;
    // The walk passes through the whole file. Its progress is in bytes, as the rows are unknown.
    LongConsumer walk =
        Prefetch.start(
            input,
            ranges -> {
              for (long at = 0; at < input.length(); at += WALK_STEP_BYTES) {
                ranges.add(at, at, at + WALK_STEP_BYTES);
              }
            });
    // Before Avro's reader allocates by the lengths in it.
    new AvroHeader(DecoderFactory.get().binaryDecoder(new PositionedStream(input), null)).verify();
    blocks =
        new org.apache.avro.file.DataFileReader<>(
            new PositionedStream(input), new GenericDatumReader<>());
    findBlocks(blocks.previousSync(), walk);
  }

  Schema schema() {
    return blocks.getSchema();
  }

  int rowCount() {
    return firstRows[blockCount];
  }

  int blockOf(int row) {
    int found = Arrays.binarySearch(firstRows, 0, blockCount, row);
    return found >= 0 ? found : -found - 2;
  }

  /** The first row of a block, and so the end of the one before. */
  int firstRow(int block) {
    return firstRows[block];
  }

  /** Announces the blocks that hold wanted rows. */
  void announce(RoaringBitmap rows, Ranges ranges) {
    for (long row = rows.nextValue(0); row >= 0 && row < rowCount(); ) {
      int block = blockOf((int) row);
      long end = block + 1 < blockCount ? positions[block + 1] : input.length();
      ranges.add(row, positions[block], end + OVERSHOOT_BYTES);
      row = rows.nextValue(firstRows[block + 1]);
    }
  }

  /** The decompressed rows of a block, valid until the next call. */
  ByteBuffer read(int block) throws IOException {
    blocks.seek(positions[block]);
    if (!blocks.hasNext()) {
      throw new IOException("a block ends too soon");
    }
    return blocks.nextBlock();
  }

  private void findBlocks(long first, LongConsumer progress) throws IOException {
    byte[] sync = input.read(first - SYNC_BYTES, SYNC_BYTES);
    byte[] joint = new byte[SYNC_BYTES + MAX_BLOCK_HEAD_BYTES];
    BinaryDecoder head = DecoderFactory.get().binaryDecoder(joint, null);
    for (long position = first; ; ) {
      progress.accept(position);
      int headBytes = (int) Math.min(MAX_BLOCK_HEAD_BYTES, input.length() - position);
      input.read(position - SYNC_BYTES, joint, 0, SYNC_BYTES + headBytes);
      if (!Arrays.equals(joint, 0, SYNC_BYTES, sync, 0, SYNC_BYTES)) {
        throw new IOException("a block lacks its end marker at byte " + position);
      }
      if (headBytes == 0) {
        return;
      }
      head = DecoderFactory.get().binaryDecoder(joint, SYNC_BYTES, headBytes, head);
      long rows = head.readLong();
      long length = head.readLong();
      long content = position + headBytes - head.inputStream().available();
      if (rows < 0 || length < 0 || length > input.length() - content - SYNC_BYTES) {
        throw new IOException("the block at byte " + position + " reaches past the end");
      }
      if (rows > 0) {
        addBlock(position, rows);
      }
      position = content + length + SYNC_BYTES;
    }
  }

  private void addBlock(long position, long rows) {
    if (blockCount + 1 == firstRows.length) {
      positions = Arrays.copyOf(positions, 2 * positions.length);
      firstRows = Arrays.copyOf(firstRows, 2 * firstRows.length);
    }
    positions[blockCount] = position;
    firstRows[blockCount + 1] = Math.toIntExact(firstRows[blockCount] + rows);
    blockCount++;
  }
}
