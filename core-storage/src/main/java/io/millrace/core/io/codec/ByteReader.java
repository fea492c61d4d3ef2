package io.millrace.core.io.codec;

import static io.millrace.core.io.codec.FormatException.check;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A position in a part of a page, block or index, which refuses to pass the part's end. */
public final class ByteReader {
  /** Spare bytes after every Parquet page, so that a whole word can be loaded at any bit of it. */
  public static final int PADDING = 2 * Long.BYTES;

  /** What {@link #bitsAt} gives at least. */
  public static final int BITS_PER_LOAD = Long.SIZE - 7;

  private static final String CUT_SHORT = "a part of it ends in the middle of its content";

  private final byte[] data;
  private final int end;
  private int position;

  public ByteReader(byte[] data, int start, int length) {
    this.data = data;
    this.position = start;
    this.end = start + length;
  }

  public ByteReader(byte[] data) {
    this(data, 0, data.length);
  }

  public static long longAt(byte[] data, int at) {
    return (long) ByteSink.LONGS.get(data, at);
  }

  public static int intAt(byte[] data, int at) {
    return (int) ByteSink.INTS.get(data, at);
  }

  /** The bits from bit number {@code bit} of the bytes that begin at {@code start}. */
  public static long bitsAt(byte[] data, int start, int bit) {
    return longAt(data, start + (bit >>> 3)) >>> (bit & 7);
  }

  public byte[] data() {
    return data;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Passes over some bytes, and returns where they start. */
  public int take(long length) {
    check(length >= 0 && length <= end - position, CUT_SHORT);
    int start = position;
    position += (int) length;
    return start;
  }

  /** Passes over some bytes, and returns a reader of them. */
  public ByteReader part(long length) {
    return new ByteReader(data, take(length), (int) length);
  }

  /** Like {@link #part}, for bytes that follow their length. */
  public ByteReader prefixedPart() {
    return part(intAt(data, take(Integer.BYTES)));
  }

  /** A reader of the remaining bytes that moves on its own. */
  public ByteReader fork() {
    return new ByteReader(data, position, remaining());
  }

  public int readByte() {
    return data[take(1)] & 0xFF;
  }

  public int readInt() {
    return intAt(data, take(Integer.BYTES));
  }

  public long readLong() {
    return longAt(data, take(Long.BYTES));
  }

  /** Copies out the remaining bytes. */
  public byte[] toArray() {
    return Arrays.copyOfRange(data, position, end);
  }

  /** The remaining bytes, shared. */
  public ByteBuffer toBuffer() {
    return ByteBuffer.wrap(data, position, remaining());
  }

  /** Copies out bytes that follow their length as a varint. */
  public byte[] readSized() {
    return part(readVarInt()).toArray();
  }

  public long readVarLong() {
    // Most numbers are one byte long, and this much is inlined everywhere.
    return position < end && data[position] >= 0 ? data[position++] : readLongerVarLong();
  }

  private long readLongerVarLong() {
    long value = 0;
    for (int at = position, shift = 0; shift < Long.SIZE; shift += 7) {
      check(at < end, CUT_SHORT);
      byte next = data[at++];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        position = at;
        return value;
      }
    }
    throw new FormatException("it holds an overlong number");
  }

  public int readVarInt() {
    long value = readVarLong();
    check(value >= 0 && value <= Integer.MAX_VALUE, "it holds an impossible count");
    return (int) value;
  }

  public long readZigZag() {
    long value = readVarLong();
    return (value >>> 1) ^ -(value & 1);
  }
}
