package io.millrace.core.format.index;

import io.millrace.core.options.FileIndexOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import java.util.Arrays;
import org.roaringbitmap.BitSetUtil;

/** Writes what {@link RangeBitmapIndex} reads. */
final class RangeBitmapBuilder implements IndexBuilder {
  private static final long DEFAULT_CHUNK_SIZE = 16 << 10;

  private final KeyType keyType;
  private final long chunkSize;
  private final KeyCoder coder;

  RangeBitmapBuilder(Field column, Options options) {
    keyType = new KeyType(column.atomicType());
    chunkSize =
        options
            .find(FileIndexOptions.RANGE_BITMAP_CHUNK_SIZE.forColumn(column.name()))
            .orElse(keyType.width() <= Short.BYTES ? 0 : DEFAULT_CHUNK_SIZE);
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
    IndexOutput dictionary = dictionary(keys);
    IndexOutput out = new IndexOutput();
    out.putInt(0);
    out.putByte(RangeBitmapIndex.VERSION);
    out.putInt(column.rowCount());
    out.putInt(keys.size());
    if (keys.size() > 0) {
      keyType.write(keys, 0, out);
      keyType.write(keys, keys.size() - 1, out);
    }
    out.putInt(dictionary.size());
    out.setInt(0, out.size() - Integer.BYTES);
    out.put(dictionary);
    writeSlices(column, out);
    return out;
  }

  private IndexOutput dictionary(FlatVector keys) {
    IndexOutput headOffsets = new IndexOutput();
    IndexOutput heads = new IndexOutput();
    IndexOutput area = new IndexOutput();
    int first = 0;
    while (first < keys.size()) {
      int end = chunkEnd(keys, first);
      headOffsets.putInt(heads.size());
      writeChunk(keys, first, end, heads, area);
      first = end;
    }
    IndexOutput out = new IndexOutput();
    out.putInt(KeyDictionary.HEADER_BYTES);
    out.putByte(RangeBitmapIndex.VERSION);
    out.putInt(headOffsets.size() / Integer.BYTES);
    out.putInt(headOffsets.size());
    out.putInt(heads.size());
    out.put(headOffsets);
    out.put(heads);
    out.put(area);
    return out;
  }

  private int chunkEnd(FlatVector keys, int first) {
    long size = 0;
    for (int code = first + 1; code < keys.size(); code++) {
      size += keyType.storedSize(keys, code);
      if (size > chunkSize) {
        return code;
      }
    }
    return keys.size();
  }

  private void writeChunk(FlatVector keys, int first, int end, IndexOutput head, IndexOutput area) {
    int further = end - first - 1;
    head.putByte(RangeBitmapIndex.VERSION);
    keyType.write(keys, first, head);
    head.putInt(first);
    head.putInt(area.size());
    head.putInt(further);
    int keyBytes = 0;
    for (int code = first + 1; code < end; code++) {
      if (keyType.isBytes()) {
        area.putInt(keyBytes);
      }
      keyBytes += keyType.storedSize(keys, code);
    }
    for (int code = first + 1; code < end; code++) {
      keyType.write(keys, code, area);
    }
    head.putInt(further * keyType.width());
    head.putInt(keyType.isBytes() ? keyBytes : keyType.width());
  }

  private static void writeSlices(KeyCoder.Coded column, IndexOutput out) {
    int sliceCount = RangeBitmapIndex.sliceCount(column.keys().size());
    long[] words = new long[(column.rowCount() + Long.SIZE - 1) / Long.SIZE];
    for (int row = 0; row < column.rowCount(); row++) {
      words[row >>> 6] |= (column.code(row) == KeyCoder.NULL ? 0L : 1L) << (row & 63);
    }
    IndexOutput bitmaps = new IndexOutput();
    int nonNullLength = bitmaps.put(BitSetUtil.bitmapOf(words));
    out.putInt(RangeBitmapIndex.sliceHeaderBytes(sliceCount));
    out.putByte(RangeBitmapIndex.VERSION);
    out.putByte(sliceCount);
    out.putInt(nonNullLength);
    out.putInt(sliceCount * 2 * Integer.BYTES);
    for (int bit = 0; bit < sliceCount; bit++) {
      Arrays.fill(words, 0);
      for (int row = 0; row < column.rowCount(); row++) {
        long code = Math.max(0, column.code(row));
        words[row >>> 6] |= ((code >>> bit) & 1) << (row & 63);
      }
      out.putInt(bitmaps.size() - nonNullLength);
      out.putInt(bitmaps.put(BitSetUtil.bitmapOf(words)));
    }
    out.put(bitmaps);
  }
}
