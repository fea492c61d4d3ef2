package io.millrace.core.format.index;

import io.millrace.core.MillraceException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.roaringbitmap.RoaringBitmap;

/** A growing array of bytes, in the big-endian forms that indexes use. */
final class IndexOutput {
  private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

  private ByteBuffer buffer = ByteBuffer.allocate(64);

  int size() {
    return buffer.position();
  }

  void putByte(int value) {
    putNumber(value, Byte.BYTES);
  }

  void putInt(int value) {
    reserve(Integer.BYTES).putInt(value);
  }

  void putNumber(long value, int width) {
    reserve(width);
    for (int shift = Byte.SIZE * (width - 1); shift >= 0; shift -= Byte.SIZE) {
      buffer.put((byte) (value >> shift));
    }
  }

  void put(byte[] bytes, int from, int length) {
    reserve(length).put(bytes, from, length);
  }

  void put(IndexOutput other) {
    put(other.buffer.array(), 0, other.size());
  }

  /** Appends a bitmap in its smallest form, and gives its length. */
  int put(RoaringBitmap bitmap) {
    bitmap.runOptimize();
    int length = bitmap.serializedSizeInBytes();
    bitmap.serialize(reserve(length));
    return length;
  }

  /** Overwrites a number that was not known when its place was written. */
  void setInt(int position, int value) {
    buffer.putInt(position, value);
  }

  ByteBuffer bytes() {
    return ByteBuffer.wrap(buffer.array(), 0, size());
  }

  void writeTo(OutputStream out) throws IOException {
    out.write(buffer.array(), 0, size());
  }

  static int checkedSize(long size) {
    if (size > MAX_BYTES) {
      throw new MillraceException(
          "Cannot write the indexes of a data file: they exceed 2 GB. Index fewer columns, or lower"
              + " 'target-file-size'.");
    }
    return (int) size;
  }

  private ByteBuffer reserve(int count) {
    if (count > buffer.remaining()) {
      int needed = checkedSize((long) size() + count);
      int capacity = (int) Math.min(MAX_BYTES, Math.max(needed, 2L * buffer.capacity()));
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }
}
