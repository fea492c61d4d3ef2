package io.millrace.core.format.deletion;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.Checksums;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.io.codec.UnknownFormatException;
import io.millrace.core.io.fetch.Ranges;
import io.millrace.core.metadata.IndexEntry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;

/**
 * An open file of deletion vectors: a version byte, and then a block for each vector.
 *
 * <pre>
 * block    size of magic and bitmap | magic | bitmap | CRC-32 of magic and bitmap    (big-endian)
 * 32-bit   bitmap = portable Roaring;                    the range's length is the size
 * 64-bit   bitmap = count, then (high half, Roaring)...; the range's length is the whole block's
 * </pre>
 */
final class VectorFile implements AutoCloseable {
  static final byte VERSION = 1;

  private static final int MAGIC_32 = 0x5E43F2D0;
  private static final int MAGIC_64 = 0xD1D33964;
  private static final int FRAME_BYTES = 2 * Integer.BYTES;
  private static final int BITMAP_OFFSET = 2 * Integer.BYTES;

  private final InputFile input;
  private boolean versionIsChecked;

  VectorFile(InputFile input) {
    this.input = input;
  }

  /** The block for some positions, of which there is at least one. */
  static byte[] encode(RoaringBitmap positions, boolean wide) {
    positions.runOptimize();
    int size =
        Integer.BYTES + (wide ? Long.BYTES + Integer.BYTES : 0) + positions.serializedSizeInBytes();
    ByteBuffer block = ByteBuffer.allocate(size + FRAME_BYTES);
    block.putInt(size).putInt(wide ? MAGIC_64 : MAGIC_32).order(ByteOrder.LITTLE_ENDIAN);
    if (wide) {
      block.putLong(1).putInt(0);
    }
    positions.serialize(block);
    int checksum = Checksums.crc32(block.array(), Integer.BYTES, size);
    return block.order(ByteOrder.BIG_ENDIAN).putInt(checksum).array();
  }

  /** The length that an index manifest records for a block. */
  static int rangeLength(byte[] block) {
    return block.length
        - (ByteBuffer.wrap(block).getInt(Integer.BYTES) == MAGIC_64 ? 0 : FRAME_BYTES);
  }

  /** Announces what {@link #block} reads. */
  static void announce(IndexEntry.VectorRange range, Ranges ranges) {
    ranges.add(0, 0, Byte.BYTES);
    ranges.add(0, range.offset(), (long) range.offset() + range.length() + FRAME_BYTES);
  }

  /** One whole block, checked against its range and its checksum. */
  byte[] block(IndexEntry.VectorRange range) {
    checkVersion();
    long available = input.length() - range.offset();
    if (range.offset() < 1 || range.length() < 0 || available < BITMAP_OFFSET + Integer.BYTES) {
      throw damaged(range, "lies outside the file");
    }
    byte[] bytes =
        input.read(range.offset(), (int) Math.min(available, (long) range.length() + FRAME_BYTES));
    ByteBuffer block = ByteBuffer.wrap(bytes);
    int size = block.getInt(0);
    int magic = block.getInt(Integer.BYTES);
    if (magic != MAGIC_32 && magic != MAGIC_64) {
      throw size >= Integer.BYTES && size <= bytes.length - FRAME_BYTES && isIntact(bytes, size)
          ? unknown("deletion vectors with the magic number %08x".formatted(magic))
          : damaged(range, "has the unknown magic number %08x".formatted(magic));
    }
    if (size != range.length() - (magic == MAGIC_64 ? FRAME_BYTES : 0)
        || size < Integer.BYTES
        || size > bytes.length - FRAME_BYTES) {
      throw damaged(range, "has the size %d, unlike its index entry".formatted(size));
    }
    if (!isIntact(bytes, size)) {
      throw damaged(range, "fails its checksum");
    }
    return Arrays.copyOf(bytes, size + FRAME_BYTES);
  }

  RoaringBitmap positions(IndexEntry.VectorRange range, long rowCount) {
    byte[] block = block(range);
    ByteBuffer bitmap =
        ByteBuffer.wrap(block, BITMAP_OFFSET, block.length - BITMAP_OFFSET - Integer.BYTES);
    RoaringBitmap positions;
    try {
      boolean isWide = bitmap.getInt(Integer.BYTES) == MAGIC_64;
      bitmap.order(ByteOrder.LITTLE_ENDIAN);
      positions = isWide ? wideBitmap(bitmap, range) : narrowBitmap(bitmap);
    } catch (IOException | RuntimeException e) {
      throw StorageException.damaged(input.location(), e);
    }
    if (!positions.isEmpty() && Integer.toUnsignedLong(positions.last()) >= rowCount) {
      throw damaged(range, "reaches past the %d rows of that file".formatted(rowCount));
    }
    if (range.cardinality() != null && range.cardinality() != positions.getLongCardinality()) {
      throw damaged(
          range,
          "deletes %d rows where the table records %d"
              .formatted(positions.getLongCardinality(), range.cardinality()));
    }
    return positions;
  }

  @Override
  public void close() {
    input.close();
  }

  /** No data file that can be read has positions beyond the first 32 bits. */
  private RoaringBitmap wideBitmap(ByteBuffer in, IndexEntry.VectorRange range) throws IOException {
    RoaringBitmap positions = new RoaringBitmap();
    for (long count = in.getLong(); count > 0; count--) {
      int highHalf = in.getInt();
      RoaringBitmap part = narrowBitmap(in);
      if (highHalf != 0 && !part.isEmpty()) {
        throw damaged(range, "reaches past the rows of that file");
      }
      positions.or(part);
    }
    return positions;
  }

  private static RoaringBitmap narrowBitmap(ByteBuffer in) throws IOException {
    RoaringBitmap bitmap = new RoaringBitmap();
    bitmap.deserialize(in);
    in.position(in.position() + bitmap.serializedSizeInBytes());
    return bitmap;
  }

  private void checkVersion() {
    if (!versionIsChecked) {
      byte version = input.read(0, 1)[0];
      if (version > VERSION) {
        throw unknown("deletion vectors of format version " + version);
      } else if (version != VERSION) {
        throw StorageException.damaged(input.location(), "it does not begin with a version");
      }
      versionIsChecked = true;
    }
  }

  private static boolean isIntact(byte[] block, int size) {
    int checksum = Checksums.crc32(block, Integer.BYTES, size);
    return checksum == ByteBuffer.wrap(block).getInt(Integer.BYTES + size);
  }

  private MillraceException unknown(String feature) {
    return new UnknownFormatException(feature).in(input.location());
  }

  private StorageException damaged(IndexEntry.VectorRange range, String problem) {
    return StorageException.damaged(
        input.location(), "the deletion vector of %s %s".formatted(range.dataFile(), problem));
  }
}
