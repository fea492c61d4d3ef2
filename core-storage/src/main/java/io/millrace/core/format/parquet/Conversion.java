package io.millrace.core.format.parquet;

import static io.millrace.core.value.vector.BytesVector.slice;
import static io.millrace.core.value.vector.BytesVector.sliceLength;
import static io.millrace.core.value.vector.BytesVector.sliceStart;

import io.millrace.core.format.file.UnfitValueException;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.value.Encodings;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Turns physical values, as a {@link ValueDecoder} gives them, into the forms of {@link Encodings}.
 * A value that does not fit raises an {@link UnfitValueException}.
 */
enum Conversion {
  NONE,
  FLOAT,
  DOUBLE,
  FLOAT_TO_DOUBLE,
  UNSIGNED_INT_TO_LONG,
  UNSIGNED_TO_SIGNED,
  MULTIPLY_BY_THOUSAND,
  DIVIDE_BY_THOUSAND,
  DIVIDE_BY_MILLION,
  INT96_TO_MICROS,
  BYTES_TO_LONG,
  BYTES_TO_WIDE_DECIMAL,
  LONG_TO_WIDE_DECIMAL,
  UNSIGNED_TO_WIDE_DECIMAL,
  MILLIS_TO_NANO_TIMESTAMP,
  MICROS_TO_NANO_TIMESTAMP,
  NANOS_TO_NANO_TIMESTAMP,
  INT96_TO_NANO_TIMESTAMP;

  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final VarHandle BIG_ENDIAN_LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /**
   * Converts the slots {@code [from, to)} in place.
   *
   * @param source what the slots refer to, if they are slices
   * @return what they refer to afterwards: the source, or a new array
   */
  byte[] apply(long[] slots, int from, int to, byte[] source) {
    return switch (this) {
      case NONE -> source;
      case BYTES_TO_WIDE_DECIMAL, LONG_TO_WIDE_DECIMAL, UNSIGNED_TO_WIDE_DECIMAL ->
          toWideDecimals(slots, from, to, source);
      case MILLIS_TO_NANO_TIMESTAMP,
          MICROS_TO_NANO_TIMESTAMP,
          NANOS_TO_NANO_TIMESTAMP,
          INT96_TO_NANO_TIMESTAMP ->
          toNanoTimestamps(slots, from, to, source);
      default -> {
        toNumbers(slots, from, to, source);
        yield source;
      }
    };
  }

  private void toNumbers(long[] slots, int from, int to, byte[] source) {
    switch (this) {
      case FLOAT -> encodeFloats(slots, from, to);
      case DOUBLE -> encodeDoubles(slots, from, to);
      case MULTIPLY_BY_THOUSAND -> multiplyByThousand(slots, from, to);
      default -> {
        for (int i = from; i < to; i++) {
          slots[i] = toNumber(slots[i], source);
        }
      }
    }
  }

  // The conversions that files of this format need every day have loops of their own.

  private static void encodeFloats(long[] slots, int from, int to) {
    for (int i = from; i < to; i++) {
      slots[i] = Encodings.encodeFloat(Float.intBitsToFloat((int) slots[i]));
    }
  }

  private static void encodeDoubles(long[] slots, int from, int to) {
    for (int i = from; i < to; i++) {
      slots[i] = Encodings.encodeDouble(Double.longBitsToDouble(slots[i]));
    }
  }

  private static void multiplyByThousand(long[] slots, int from, int to) {
    for (int i = from; i < to; i++) {
      slots[i] = toMicros(slots[i]);
    }
  }

  private long toNumber(long value, byte[] source) {
    return switch (this) {
      case FLOAT_TO_DOUBLE -> Encodings.encodeDouble(Float.intBitsToFloat((int) value));
      case UNSIGNED_INT_TO_LONG -> Integer.toUnsignedLong((int) value);
      case UNSIGNED_TO_SIGNED -> requireFit(value >= 0, value);
      case DIVIDE_BY_THOUSAND -> Math.floorDiv(value, 1000L);
      case DIVIDE_BY_MILLION -> Math.floorDiv(value, 1_000_000L);
      case INT96_TO_MICROS -> int96Micros(source, value);
      case BYTES_TO_LONG -> bigEndian(source, sliceStart(value), sliceLength(value));
      default -> throw new IllegalStateException(name());
    };
  }

  private static long toMicros(long millis) {
    return requireFit(
        millis >= Long.MIN_VALUE / 1000 && millis <= Long.MAX_VALUE / 1000, millis * 1000);
  }

  /**
   * From the year 287564 on, Spark's count from Julian day 0 overflows. Overflowing undoes that.
   */
  private static long int96Micros(byte[] source, long slice) {
    long midnight = int96Midnight(source, slice);
    long sinceDayZero = midnight + JULIAN_DAY_OF_1970 * MILLIS_PER_DAY;
    long micros =
        sinceDayZero < 0
            ? toMicros(sinceDayZero) - JULIAN_DAY_OF_1970 * MILLIS_PER_DAY * 1000
            : toMicros(midnight);
    return micros + Math.floorDiv(int96Nanos(source, slice), 1000L);
  }

  private static long bigEndian(byte[] bytes, int start, int length) {
    long number = length == 0 ? 0 : bytes[start];
    for (int i = 1; i < length; i++) {
      number = requireFit(number << 8 >> 8 == number, number << 8 | (bytes[start + i] & 0xFF));
    }
    return number;
  }

  private static long requireFit(boolean fits, long value) {
    if (!fits) {
      throw new UnfitValueException();
    }
    return value;
  }

  private byte[] toWideDecimals(long[] slots, int from, int to, byte[] source) {
    int width = Encodings.WIDE_DECIMAL_BYTES;
    byte[] out = new byte[Math.multiplyExact(to - from, width)];
    for (int i = from; i < to; i++) {
      long value = slots[i];
      int at = (i - from) * width;
      if (this == BYTES_TO_WIDE_DECIMAL) {
        Encodings.encodeWideDecimal(source, sliceStart(value), sliceLength(value), out, at);
      } else {
        long high = this == LONG_TO_WIDE_DECIMAL ? value >> 63 : 0;
        BIG_ENDIAN_LONGS.set(out, at, high ^ Long.MIN_VALUE);
        BIG_ENDIAN_LONGS.set(out, at + Long.BYTES, value);
      }
      slots[i] = slice(at, width);
    }
    return out;
  }

  private byte[] toNanoTimestamps(long[] slots, int from, int to, byte[] source) {
    int width = Encodings.NANO_TIMESTAMP_BYTES;
    byte[] out = new byte[Math.multiplyExact(to - from, width)];
    for (int i = from; i < to; i++) {
      long value = slots[i];
      long millis =
          switch (this) {
            case MILLIS_TO_NANO_TIMESTAMP -> value;
            case MICROS_TO_NANO_TIMESTAMP -> value / 1000;
            case INT96_TO_NANO_TIMESTAMP -> int96Midnight(source, value);
            default -> 0;
          };
      long nanos =
          switch (this) {
            case MILLIS_TO_NANO_TIMESTAMP -> 0;
            case MICROS_TO_NANO_TIMESTAMP -> value % 1000 * 1000;
            case INT96_TO_NANO_TIMESTAMP -> int96Nanos(source, value);
            default -> value;
          };
      int at = (i - from) * width;
      Encodings.encodeNanoTimestamp(
          millis + Math.floorDiv(nanos, NANOS_PER_MILLI),
          Math.floorMod(nanos, NANOS_PER_MILLI),
          out,
          at);
      slots[i] = slice(at, width);
    }
    return out;
  }

  /** Nanoseconds since midnight. Paimon writes negative ones before 1970. */
  private static long int96Nanos(byte[] source, long slice) {
    return ByteReader.longAt(source, sliceStart(slice));
  }

  private static long int96Midnight(byte[] source, long slice) {
    int julianDay = ByteReader.intAt(source, sliceStart(slice) + Long.BYTES);
    return (julianDay - JULIAN_DAY_OF_1970) * MILLIS_PER_DAY;
  }
}
