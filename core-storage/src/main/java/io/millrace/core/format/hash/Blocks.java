package io.millrace.core.format.hash;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.millrace.core.io.StorageException;
import io.millrace.core.runtime.HeapShare;
import io.millrace.core.value.Location;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of a sorted index, each of which can be read and verified alone. The format allows
 * nothing but hashes in the file, though in any order. So a block's checksum is in its order: the
 * {@code i}th pair of hashes is exchanged if bit {@code i} of the checksum is set. Not thread-safe.
 */
final class Blocks {
  /** The last block also has the hashes that are too few for another. */
  static final int HASHES = 512;

  private static final int OVERHEAD_BYTES = 128;

  // A file never changes and its name is unique, so what is held cannot be out of date.
  private static final Cache<Key, int[]> CACHE =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(HeapShare.HASH_INDEX_CACHE.bytes())
          .<Key, int[]>weigher((key, block) -> OVERHEAD_BYTES + block.length * Integer.BYTES)
          .build();

  private final Location file;
  private final byte[] name;
  private final ByteBuffer scratch = ByteBuffer.allocate(2 * HASHES * Integer.BYTES);

  Blocks(Location file, String name) {
    this.file = file;
    this.name = name.getBytes(StandardCharsets.UTF_8);
  }

  /** The stored form of a block, valid until the next call. */
  ByteBuffer encode(int number, int[] block) {
    int checksum = checksum(number, block);
    for (int bit = 0; bit < Integer.SIZE; bit++) {
      if ((checksum >>> bit & 1) != 0) {
        scratch.putInt(2 * bit * Integer.BYTES, block[2 * bit + 1]);
        scratch.putInt((2 * bit + 1) * Integer.BYTES, block[2 * bit]);
      }
    }
    return scratch;
  }

  /** Takes a block of {@code count} hashes from a buffer. Fails if it is damaged. */
  int[] decode(int number, IntBuffer stored, int count) {
    int[] block = new int[count];
    stored.get(block);
    int recorded = 0;
    for (int bit = 0; bit < Integer.SIZE; bit++) {
      int first = block[2 * bit];
      if (first > block[2 * bit + 1]) {
        recorded |= 1 << bit;
        block[2 * bit] = block[2 * bit + 1];
        block[2 * bit + 1] = first;
      }
    }
    if (recorded != checksum(number, block)) {
      throw StorageException.damaged(file, "block " + number + " does not match its checksum");
    }
    return block;
  }

  int @Nullable [] cached(int number) {
    return CACHE.getIfPresent(new Key(file, number));
  }

  void cache(int number, int[] block) {
    CACHE.put(new Key(file, number), block);
  }

  void forget(int number) {
    CACHE.invalidate(new Key(file, number));
  }

  /** Leaves the block's bytes in the scratch buffer. */
  private int checksum(int number, int[] block) {
    CRC32C crc = new CRC32C();
    crc.update(name);
    crc.update(scratch.clear().putInt(0, number).array(), 0, Integer.BYTES);
    scratch.asIntBuffer().put(block);
    scratch.limit(block.length * Integer.BYTES);
    crc.update(scratch.array(), 0, scratch.limit());
    return (int) crc.getValue();
  }

  private record Key(Location file, int number) {}
}
