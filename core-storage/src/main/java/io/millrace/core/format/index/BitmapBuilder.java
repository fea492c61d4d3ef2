package io.millrace.core.format.index;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.options.FileIndexOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import org.roaringbitmap.RoaringBitmap;

/** Writes what {@link BitmapIndex} reads. */
final class BitmapBuilder extends CodedIndexBuilder {
  private static final int NO_LENGTH = -1;

  private final int version;
  private final long blockSize;

  BitmapBuilder(Field column, Options options) {
    super(column);
    version = options.get(FileIndexOptions.BITMAP_VERSION.forColumn(column.name()));
    blockSize = options.get(FileIndexOptions.BITMAP_BLOCK_SIZE.forColumn(column.name()));
  }

  @Override
  ByteSink write(FlatVector keys, int[] codes) {
    Body body = new Body(keys.size(), codes);
    ByteSink out = new ByteSink(TOO_LARGE);
    out.write(version);
    out.putBigEndian(codes.length);
    out.putBigEndian(keys.size());
    boolean hasNulls = body.rowCount(NULL) > 0;
    out.write(hasNulls ? 1 : 0);
    if (hasNulls) {
      body.add(NULL, out);
    }
    if (version == 1) {
      writeEntries(keys, 0, keys.size(), body, out);
    } else {
      writeBlocks(keys, body, out);
    }
    out.put(body.bitmaps);
    return out;
  }

  private void writeBlocks(FlatVector keys, Body body, ByteSink out) {
    ByteSink directory = new ByteSink(TOO_LARGE);
    ByteSink blocks = new ByteSink(TOO_LARGE);
    int blockCount = 0;
    int from = 0;
    while (from < keys.size()) {
      int to = blockEnd(keys, from);
      keyType.write(keys, from, directory);
      directory.putBigEndian(blocks.size());
      blocks.putBigEndian(to - from);
      writeEntries(keys, from, to, body, blocks);
      blockCount++;
      from = to;
    }
    out.putBigEndian(blockCount);
    out.put(directory);
    out.putBigEndian(blocks.size());
    out.put(blocks);
  }

  // A key that is too long for any block gets a larger one, which readers do not mind.
  private int blockEnd(FlatVector keys, int from) {
    long size = Integer.BYTES;
    for (int code = from; code < keys.size(); code++) {
      size += keyType.storedSize(keys, code) + 2L * Integer.BYTES;
      if (size > blockSize && code > from) {
        return code;
      }
    }
    return keys.size();
  }

  private void writeEntries(FlatVector keys, int from, int to, Body body, ByteSink out) {
    for (int code = from; code < to; code++) {
      keyType.write(keys, code, out);
      body.add(code, out);
    }
  }

  /** The rows grouped by code, and the bitmaps made of them so far. */
  private final class Body {
    private final ByteSink bitmaps = new ByteSink(TOO_LARGE);
    private final RoaringBitmap scratch = new RoaringBitmap();
    private final int[] rows;
    // The rows of a code begin at starts[code + 1], so that nulls come first.
    private final int[] starts;

    Body(int keyCount, int[] codes) {
      rows = new int[codes.length];
      starts = new int[keyCount + 2];
      for (int row = 0; row < rows.length; row++) {
        starts[codes[row] + 1]++;
      }
      for (int group = 1; group < starts.length; group++) {
        starts[group] += starts[group - 1];
      }
      for (int row = rows.length - 1; row >= 0; row--) {
        rows[--starts[codes[row] + 1]] = row;
      }
    }

    int rowCount(int code) {
      return starts[code + 2] - starts[code + 1];
    }

    /** Stores the rows of a code, and tells {@code entry} where they are. */
    void add(int code, ByteSink entry) {
      int length = NO_LENGTH;
      if (rowCount(code) == 1) {
        entry.putBigEndian(~rows[starts[code + 1]]);
      } else {
        entry.putBigEndian(bitmaps.size());
        scratch.clear();
        scratch.addN(rows, starts[code + 1], rowCount(code));
        length = put(scratch, bitmaps);
      }
      if (version > 1) {
        entry.putBigEndian(length);
      }
    }
  }
}
