package io.millrace.core.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The order-preserving forms in which atomic values are held.
 *
 * <pre>
 * LONG   BOOLEAN              0 or 1
 *        integers, DATE       the number; days since 1970
 *        TIME                 milliseconds of the day
 *        FLOAT, DOUBLE        IEEE bits, rearranged: -0.0 is below 0.0, and one NaN is above all
 *        DECIMAL, p to 18     the unscaled number
 *        timestamps, p to 6   microseconds since 1970, whatever the precision
 * BYTES  strings, binary      UTF-8; the bytes
 *        DECIMAL, p from 19   16 bytes: the unscaled number, big-endian, sign bit flipped
 *        timestamps, p from 7 12 bytes: milliseconds since 1970, big-endian, sign bit flipped;
 *                             then nanoseconds within the millisecond
 * </pre>
 */
public final class Encodings {
  public static final int WIDE_DECIMAL_BYTES = 16;
  public static final int NANO_TIMESTAMP_BYTES = 12;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private Encodings() {}

  public static long encodeDouble(double value) {
    long bits = Double.doubleToLongBits(value);
    return bits ^ ((bits >> 63) >>> 1);
  }

  public static double decodeDouble(long encoded) {
    return Double.longBitsToDouble(encoded ^ ((encoded >> 63) >>> 1));
  }

  public static long encodeFloat(float value) {
    int bits = Float.floatToIntBits(value);
    return bits ^ ((bits >> 31) >>> 1);
  }

  public static float decodeFloat(long encoded) {
    int bits = (int) encoded;
    return Float.intBitsToFloat(bits ^ ((bits >> 31) >>> 1));
  }

  /** Encodes a big-endian two's complement number of any length that fits 16 bytes. */
  public static void encodeWideDecimal(byte[] number, int from, int length, byte[] out, int at) {
    int kept = Math.min(length, WIDE_DECIMAL_BYTES);
    int padding = WIDE_DECIMAL_BYTES - kept;
    Arrays.fill(out, at, at + padding, length > 0 && number[from] < 0 ? (byte) -1 : 0);
    System.arraycopy(number, from + length - kept, out, at + padding, kept);
    out[at] ^= Byte.MIN_VALUE;
  }

  /** Gives the unscaled number. */
  public static BigInteger decodeWideDecimal(byte[] encoded, int at) {
    byte[] number = Arrays.copyOfRange(encoded, at, at + WIDE_DECIMAL_BYTES);
    number[0] ^= Byte.MIN_VALUE;
    return new BigInteger(number);
  }

  public static void encodeNanoTimestamp(long millis, int nanosOfMilli, byte[] out, int at) {
    LONGS.set(out, at, millis ^ Long.MIN_VALUE);
    INTS.set(out, at + Long.BYTES, nanosOfMilli);
  }

  public static long nanoTimestampMillis(byte[] encoded, int at) {
    return (long) LONGS.get(encoded, at) ^ Long.MIN_VALUE;
  }

  public static int nanoTimestampNanosOfMilli(byte[] encoded, int at) {
    return (int) INTS.get(encoded, at + Long.BYTES);
  }
}
