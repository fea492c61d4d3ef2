package io.millrace.core.file.parquet;

import static io.millrace.core.file.parquet.FormatException.check;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A position in a part of a decompressed page, which refuses to pass the part's end. */
final class ByteReader {
  /** Spare bytes after every page, so that a whole word can be loaded at any bit of it. */
  static final int PADDING = 2 * Long.BYTES;

  /** What {@link #bitsAt} gives at least. */
  static final int BITS_PER_LOAD = Long.SIZE - 7;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] data;
  private final int end;
  private int position;

  ByteReader(byte[] data, int start, int length) {
    this.data = data;
    this.position = start;
    this.end = start + length;
  }

  static long longAt(byte[] data, int at) {
    return (long) LONGS.get(data, at);
  }

  static void putLong(byte[] data, int at, long value) {
    LONGS.set(data, at, value);
  }

  static int intAt(byte[] data, int at) {
    return (int) INTS.get(data, at);
  }

  /** The bits from bit number {@code bit} of the bytes that begin at {@code start}. */
  static long bitsAt(byte[] data, int start, int bit) {
    return longAt(data, start + (bit >>> 3)) >>> (bit & 7);
  }

  byte[] data() {
    return data;
  }

  int position() {
    return position;
  }

  int remaining() {
    return end - position;
  }

  /** Passes over some bytes, and returns where they start. */
  int take(long length) {
    check(length >= 0 && length <= end - position, "a page ends in the middle of its content");
    int start = position;
    position += (int) length;
    return start;
  }

  /** Passes over some bytes, and returns a reader of them. */
  ByteReader part(long length) {
    return new ByteReader(data, take(length), (int) length);
  }

  /** Like {@link #part}, for bytes that follow their length. */
  ByteReader prefixedPart() {
    return part(intAt(data, take(Integer.BYTES)));
  }

  /** A reader of the remaining bytes that moves on its own. */
  ByteReader fork() {
    return new ByteReader(data, position, remaining());
  }

  int readByte() {
    return data[take(1)] & 0xFF;
  }

  long readVarLong() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new FormatException("a page holds an overlong number");
  }

  int readVarInt() {
    long value = readVarLong();
    check(value >= 0 && value <= Integer.MAX_VALUE, "a page holds an impossible count");
    return (int) value;
  }

  long readZigZag() {
    long value = readVarLong();
    return (value >>> 1) ^ -(value & 1);
  }
}
