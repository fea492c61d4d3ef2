package io.millrace.core.io.codec;

import io.millrace.core.MillraceException;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing array of bytes, in which numbers are little-endian unless a method says otherwise. */
public final class ByteSink extends OutputStream {
  public static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  public static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  public static final int MAX_BYTES = Integer.MAX_VALUE - 8;
  private static final int MAX_VARINT_BYTES = 10;

  private final String tooLarge;
  private byte[] bytes = new byte[0];
  private int size;

  /** For the values of a column. */
  public ByteSink() {
    this(
        "One row holds about 2 GB in one column, which is too much for a data file. Split"
            + " the value over several rows.");
  }

  /** Takes the message for content beyond {@link #MAX_BYTES}. */
  public ByteSink(String tooLarge) {
    this.tooLarge = tooLarge;
  }

  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  /** A reader of the content, valid until the next change. */
  public ByteReader reader() {
    return new ByteReader(bytes, 0, size);
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  /** Makes room for {@code count} more bytes, and gives the array that has it. */
  public byte[] reserve(long count) {
    long needed = size + count;
    if (needed > bytes.length) {
      if (needed > MAX_BYTES) {
        throw new MillraceException(tooLarge);
      }
      bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, Math.max(needed, 2L * bytes.length)));
    }
    return bytes;
  }

  /** Appends bytes that the caller then writes into {@link #array}, from the returned start. */
  public int appendUnfilled(long count) {
    reserve(count);
    int start = size;
    size += (int) count;
    return start;
  }

  @Override
  public void write(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  public void putInt(int value) {
    int at = appendUnfilled(Integer.BYTES);
    INTS.set(bytes, at, value);
  }

  public void putLong(long value) {
    int at = appendUnfilled(Long.BYTES);
    LONGS.set(bytes, at, value);
  }

  @Override
  public void write(byte[] source, int from, int length) {
    int at = appendUnfilled(length);
    System.arraycopy(source, from, bytes, at, length);
  }

  public void put(ByteSink source) {
    write(source.bytes, 0, source.size);
  }

  public void put(ByteReader source) {
    write(source.data(), source.position(), source.remaining());
  }

  public void putBigEndian(int value) {
    putInt(Integer.reverseBytes(value));
  }

  /** Appends bytes after their length as a varint. */
  public void putSized(byte[] source, int from, int length) {
    putVarint(length);
    write(source, from, length);
  }

  public void putVarint(long value) {
    byte[] out = reserve(MAX_VARINT_BYTES);
    int at = size;
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      out[at++] = (byte) (rest | 0x80);
    }
    out[at] = (byte) rest;
    size = at + 1;
  }

  public void putZigZag(long value) {
    putVarint(value << 1 ^ value >> 63);
  }

  /** Packs {@code values[from..to)} at up to 32 bits each, padded to a multiple of 8 values. */
  public void pack(int[] values, int from, int to, int width) {
    int length = (to - from + 7) / 8 * width;
    byte[] out = reserve(length + Long.BYTES);
    int at = size;
    long pending = 0;
    int bits = 0;
    for (int i = from; i < to; i++) {
      pending |= (long) values[i] << bits;
      bits += width;
      LONGS.set(out, at, pending);
      at += bits >>> 3;
      pending >>>= bits & ~7;
      bits &= 7;
    }
    size += length;
    Arrays.fill(out, Math.min(size, at + (bits + 7) / 8), size, (byte) 0);
  }

  /** Packs a multiple of 8 values at up to 64 bits each. */
  public void pack(long[] values, int from, int to, int width) {
    int length = (to - from) / 8 * width;
    byte[] out = reserve(length + Long.BYTES);
    int at = size;
    long pending = 0;
    int bits = 0;
    for (int i = from; i < to; i++) {
      pending |= values[i] << bits;
      bits += width;
      if (bits >= Long.SIZE) {
        LONGS.set(out, at, pending);
        at += Long.BYTES;
        bits -= Long.SIZE;
        pending = bits == 0 ? 0 : values[i] >>> (width - bits);
      }
    }
    LONGS.set(out, at, pending);
    size += length;
  }

  /** The bits needed for an unsigned number. */
  public static int bitWidth(long value) {
    return Long.SIZE - Long.numberOfLeadingZeros(value);
  }
}
