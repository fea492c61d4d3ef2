package io.millrace.core.format.index;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.value.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * The ascending keys of a range bitmap, in chunks. A key's position is its code.
 *
 * <pre>
 * i32 13, i8 version, i32 chunks, i32 length of the offsets, i32 length of the heads
 * for each chunk: i32 offset of its head
 * heads: i8 version, first key, i32 its code, i32 offset in the key area, i32 n further keys,
 *        numbers: i32 n * width, i32 width;  strings: i32 n * 4, i32 length of the keys
 * key area, for each chunk: [strings: n i32 offsets], n keys
 * </pre>
 */
final class KeyDictionary {
  static final int HEADER_BYTES = 13;

  private final KeyType keyType;
  private final List<Value> firstKeys = new ArrayList<>();
  private final List<Chunk> chunks = new ArrayList<>();
  // The bounds of a domain ascend, so one chunk at hand is enough.
  private int loadedChunk = -1;
  private List<Value> loadedKeys = List.of();

  KeyDictionary(IndexInput in, KeyType keyType, int keyCount) {
    this.keyType = keyType;
    in.expect(Integer.BYTES, HEADER_BYTES, "the length of a dictionary's header");
    in.expectVersion(Byte.BYTES, RangeBitmapIndex.VERSION, "a dictionary");
    int chunkCount = in.nextInt();
    in.expect(Integer.BYTES, (long) chunkCount * Integer.BYTES, "the length of the chunk offsets");
    int headsLength = in.nextInt();
    IndexInput offsets = in.take(chunkCount * Integer.BYTES).prefetch();
    IndexInput heads = in.take(headsLength).prefetch();
    int code = 0;
    int areaLength = in.remaining();
    for (int i = 0; i < chunkCount; i++) {
      offsets.expect(Integer.BYTES, headsLength - heads.remaining(), "the offset of a chunk");
      heads.expectVersion(Byte.BYTES, RangeBitmapIndex.VERSION, "a chunk");
      Value key = keyType.read(heads);
      check(i == 0 || firstKeys.get(i - 1).compareTo(key) < 0, "its chunks are out of order");
      firstKeys.add(key);
      heads.expect(Integer.BYTES, code, "the first code of a chunk");
      heads.expect(Integer.BYTES, areaLength - in.remaining(), "the offset of a chunk's values");
      int further = heads.nextInt();
      check(further >= 0 && further < keyCount - code, "its chunks have too many values");
      heads.expect(Integer.BYTES, (long) further * keyType.width(), "the length of a chunk");
      IndexInput keys = in.take(further * keyType.width());
      if (keyType.isBytes()) {
        keys = in.take(heads.nextInt());
      } else {
        heads.expect(Integer.BYTES, keyType.width(), "the width of a value");
      }
      chunks.add(new Chunk(code, further, keys));
      code += further + 1;
    }
    check(code == keyCount, "its chunks have too few values");
    heads.expectEnd();
    in.expectEnd();
  }

  /** The number of keys below the given one. */
  int rank(Value key) {
    int chunk = SortedKeys.rank(firstKeys, key) - 1;
    return chunk < 0 ? 0 : chunks.get(chunk).firstCode() + SortedKeys.rank(keysOf(chunk), key);
  }

  Value firstKey() {
    return firstKeys.get(0);
  }

  private List<Value> keysOf(int chunk) {
    if (chunk != loadedChunk) {
      IndexInput in = chunks.get(chunk).furtherKeys().whole().prefetch();
      List<Value> keys = new ArrayList<>(List.of(firstKeys.get(chunk)));
      for (int i = 0; i < chunks.get(chunk).furtherCount(); i++) {
        keys.add(keyType.read(in));
      }
      in.expectEnd();
      SortedKeys.checkPart(keys, firstKeys, chunk);
      loadedKeys = keys;
      loadedChunk = chunk;
    }
    return loadedKeys;
  }

  private record Chunk(int firstCode, int furtherCount, IndexInput furtherKeys) {}
}
