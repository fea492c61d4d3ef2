package io.millrace.core.format.index;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.options.FileIndexOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.FlatVector;
import java.util.Arrays;
import org.roaringbitmap.BitSetUtil;

/** Writes what {@link RangeBitmapIndex} reads. */
final class RangeBitmapBuilder extends CodedIndexBuilder {
  private static final long DEFAULT_CHUNK_SIZE = 16 << 10;

  private final long chunkSize;

  RangeBitmapBuilder(Field column, Options options) {
    super(column);
    chunkSize =
        options
            .find(FileIndexOptions.RANGE_BITMAP_CHUNK_SIZE.forColumn(column.name()))
            .orElse(keyType.width() <= Short.BYTES ? 0 : DEFAULT_CHUNK_SIZE);
  }

  @Override
  ByteSink write(FlatVector keys, int[] codes) {
    ByteSink dictionary = dictionary(keys);
    ByteSink header = new ByteSink(TOO_LARGE);
    header.write(RangeBitmapIndex.VERSION);
    header.putBigEndian(codes.length);
    header.putBigEndian(keys.size());
    if (keys.size() > 0) {
      keyType.write(keys, 0, header);
      keyType.write(keys, keys.size() - 1, header);
    }
    header.putBigEndian(dictionary.size());
    ByteSink out = new ByteSink(TOO_LARGE);
    out.putBigEndian(header.size());
    out.put(header);
    out.put(dictionary);
    writeSlices(keys.size(), codes, out);
    return out;
  }

  private ByteSink dictionary(FlatVector keys) {
    ByteSink headOffsets = new ByteSink(TOO_LARGE);
    ByteSink heads = new ByteSink(TOO_LARGE);
    ByteSink area = new ByteSink(TOO_LARGE);
    int first = 0;
    while (first < keys.size()) {
      int end = chunkEnd(keys, first);
      headOffsets.putBigEndian(heads.size());
      writeChunk(keys, first, end, heads, area);
      first = end;
    }
    ByteSink out = new ByteSink(TOO_LARGE);
    out.putBigEndian(KeyDictionary.HEADER_BYTES);
    out.write(RangeBitmapIndex.VERSION);
    out.putBigEndian(headOffsets.size() / Integer.BYTES);
    out.putBigEndian(headOffsets.size());
    out.putBigEndian(heads.size());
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

  private void writeChunk(FlatVector keys, int first, int end, ByteSink head, ByteSink area) {
    int further = end - first - 1;
    head.write(RangeBitmapIndex.VERSION);
    keyType.write(keys, first, head);
    head.putBigEndian(first);
    head.putBigEndian(area.size());
    head.putBigEndian(further);
    int keyBytes = 0;
    for (int code = first + 1; code < end; code++) {
      if (keyType.isBytes()) {
        area.putBigEndian(keyBytes);
      }
      keyBytes += keyType.storedSize(keys, code);
    }
    for (int code = first + 1; code < end; code++) {
      keyType.write(keys, code, area);
    }
    head.putBigEndian(further * keyType.width());
    head.putBigEndian(keyType.isBytes() ? keyBytes : keyType.width());
  }

  private static void writeSlices(int keyCount, int[] codes, ByteSink out) {
    int sliceCount = RangeBitmapIndex.sliceCount(keyCount);
    long[] words = new long[(codes.length + Long.SIZE - 1) / Long.SIZE];
    for (int row = 0; row < codes.length; row++) {
      words[row >>> 6] |= (codes[row] == NULL ? 0L : 1L) << (row & 63);
    }
    ByteSink bitmaps = new ByteSink(TOO_LARGE);
    int nonNullLength = put(BitSetUtil.bitmapOf(words), bitmaps);
    out.putBigEndian(RangeBitmapIndex.sliceHeaderBytes(sliceCount));
    out.write(RangeBitmapIndex.VERSION);
    out.write(sliceCount);
    out.putBigEndian(nonNullLength);
    out.putBigEndian(sliceCount * 2 * Integer.BYTES);
    for (int bit = 0; bit < sliceCount; bit++) {
      Arrays.fill(words, 0);
      for (int row = 0; row < codes.length; row++) {
        long code = Math.max(0, codes[row]);
        words[row >>> 6] |= ((code >>> bit) & 1) << (row & 63);
      }
      out.putBigEndian(bitmaps.size() - nonNullLength);
      out.putBigEndian(put(BitSetUtil.bitmapOf(words), bitmaps));
    }
    out.put(bitmaps);
  }
}
