package io.millrace.core.format.file;

import io.millrace.core.io.codec.ByteReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/**
 * The checksums that Millrace adds to Parquet files, ORC files and file indexes. They lie in a
 * block that no offset leads to, so other engines neither read it nor copy it to their own files.
 * One covers the file's <i>directory</i>, such as its footer, and the others a part each.
 *
 * <pre>
 * for each part: i32 checksum, i32 position | i32 parts | i32 checksum | i32 directory's length | mark
 * </pre>
 */
public final class PartChecksums {
  /** For a file without the block. */
  public static final PartChecksums NONE = new PartChecksums(new long[0]);

  /** What follows the parts' entries. */
  public static final int TRAILER_BYTES = 4 * Integer.BYTES;

  private static final int MARK = 0x31434c4d; // MLC1

  // Ascending.
  private final long[] entries;

  private PartChecksums(long[] entries) {
    this.entries = entries;
  }

  public static long blockLength(long parts) {
    return parts * Long.BYTES + TRAILER_BYTES;
  }

  /** The length of the block that some bytes end with; 0 if they end with none of a directory. */
  public static long blockLength(ByteReader bytes, int directoryLength) {
    if (bytes.remaining() < TRAILER_BYTES) {
      return 0;
    }
    ByteReader trailer = bytes.fork();
    trailer.take(trailer.remaining() - TRAILER_BYTES);
    long parts = Integer.toUnsignedLong(trailer.readInt());
    trailer.take(Integer.BYTES);
    return trailer.readInt() == directoryLength && trailer.readInt() == MARK
        ? blockLength(parts)
        : 0;
  }

  /** Verifies a block and its directory. */
  public static PartChecksums read(ByteReader block, ByteReader directory, String what) {
    long[] entries = new long[(block.remaining() - TRAILER_BYTES) / Long.BYTES];
    int covered = entries.length * Long.BYTES + Integer.BYTES;
    Checksums.require(
        checksum(block.data(), block.position(), covered, directory)
            == ByteReader.intAt(block.data(), block.position() + covered),
        what);
    Arrays.setAll(entries, i -> ByteReader.longAt(block.data(), block.position() + i * Long.BYTES));
    return new PartChecksums(entries);
  }

  /** Whether the file's parts have no checksums. */
  public boolean isEmpty() {
    return entries.length == 0;
  }

  /** Fails unless the file was written with this part at this position, or without checksums. */
  public void verify(long position, byte[] bytes, int from, int length, String what) {
    if (!isEmpty()) {
      verify(position, Checksums.of(bytes, from, length), what);
    }
  }

  public void verify(long position, int checksum, String what) {
    Checksums.require(
        isEmpty() || Arrays.binarySearch(entries, entry(position, checksum)) >= 0, what);
  }

  private static long entry(long position, int checksum) {
    return position << Integer.SIZE | Integer.toUnsignedLong(checksum);
  }

  private static int checksum(byte[] block, int from, int length, ByteReader directory) {
    CRC32C crc = new CRC32C();
    crc.update(block, from, length);
    crc.update(directory.data(), directory.position(), directory.remaining());
    return (int) crc.getValue();
  }

  /** Gathers the checksums while a file is written. */
  public static final class Builder {
    private final LongStream.Builder entries = LongStream.builder();

    public void add(long position, int checksum) {
      entries.add(entry(position, checksum));
    }

    public byte[] block(ByteReader directory) {
      long[] sorted = entries.build().sorted().toArray();
      ByteBuffer block =
          ByteBuffer.allocate(Math.toIntExact(blockLength(sorted.length)))
              .order(ByteOrder.LITTLE_ENDIAN);
      Arrays.stream(sorted).forEach(block::putLong);
      block.putInt(sorted.length);
      block.putInt(checksum(block.array(), 0, block.position(), directory));
      return block.putInt(directory.remaining()).putInt(MARK).array();
    }
  }
}
