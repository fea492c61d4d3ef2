package io.millrace.core.format.index;

import io.millrace.core.options.FileIndexOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import org.roaringbitmap.RoaringBitmap;

/** Writes what {@link BitmapIndex} reads. */
final class BitmapBuilder implements IndexBuilder {
  private static final int NO_LENGTH = -1;

  private final KeyType keyType;
  private final int version;
  private final long blockSize;
  private final KeyCoder coder;

  BitmapBuilder(Field column, Options options) {
    keyType = new KeyType(column.atomicType());
    version = options.get(FileIndexOptions.BITMAP_VERSION.forColumn(column.name()));
    blockSize = options.get(FileIndexOptions.BITMAP_BLOCK_SIZE.forColumn(column.name()));
    coder = new KeyCoder(keyType);
  }

  @Override
  public void add(FlatVector values, int count) {
    coder.add(values, count);
  }

  @Override
  public long retainedBytes() {
    return coder.retainedBytes();
  }

  @Override
  public IndexOutput finish() {
    KeyCoder.Coded column = coder.finish();
    FlatVector keys = column.keys();
    Body body = new Body(column);
    IndexOutput out = new IndexOutput();
    out.putByte(version);
    out.putInt(column.rowCount());
    out.putInt(keys.size());
    boolean hasNulls = body.rowCount(KeyCoder.NULL) > 0;
    out.putByte(hasNulls ? 1 : 0);
    if (hasNulls) {
      body.add(KeyCoder.NULL, out);
    }
    if (version == 1) {
      writeEntries(keys, 0, keys.size(), body, out);
    } else {
      writeBlocks(keys, body, out);
    }
    out.put(body.bitmaps);
    return out;
  }

  private void writeBlocks(FlatVector keys, Body body, IndexOutput out) {
    IndexOutput directory = new IndexOutput();
    IndexOutput blocks = new IndexOutput();
    int blockCount = 0;
    int from = 0;
    while (from < keys.size()) {
      int to = blockEnd(keys, from);
      keyType.write(keys, from, directory);
      directory.putInt(blocks.size());
      blocks.putInt(to - from);
      writeEntries(keys, from, to, body, blocks);
      blockCount++;
      from = to;
    }
    out.putInt(blockCount);
    out.put(directory);
    out.putInt(blocks.size());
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

  private void writeEntries(FlatVector keys, int from, int to, Body body, IndexOutput out) {
    for (int code = from; code < to; code++) {
      keyType.write(keys, code, out);
      body.add(code, out);
    }
  }

  /** The rows grouped by code, and the bitmaps made of them so far. */
  private final class Body {
    private final IndexOutput bitmaps = new IndexOutput();
    private final RoaringBitmap scratch = new RoaringBitmap();
    private final int[] rows;
    // The rows of a code begin at starts[code + 1], so that nulls come first.
    private final int[] starts;

    Body(KeyCoder.Coded column) {
      rows = new int[column.rowCount()];
      starts = new int[column.keys().size() + 2];
      for (int row = 0; row < rows.length; row++) {
        starts[column.code(row) + 1]++;
      }
      for (int group = 1; group < starts.length; group++) {
        starts[group] += starts[group - 1];
      }
      for (int row = rows.length - 1; row >= 0; row--) {
        rows[--starts[column.code(row) + 1]] = row;
      }
    }

    int rowCount(int code) {
      return starts[code + 2] - starts[code + 1];
    }

    /** Stores the rows of a code, and tells {@code entry} where they are. */
    void add(int code, IndexOutput entry) {
      int length = NO_LENGTH;
      if (rowCount(code) == 1) {
        entry.putInt(~rows[starts[code + 1]]);
      } else {
        entry.putInt(bitmaps.size());
        scratch.clear();
        scratch.addN(rows, starts[code + 1], rowCount(code));
        length = bitmaps.put(scratch);
      }
      if (version > 1) {
        entry.putInt(length);
      }
    }
  }
}
