package io.millrace.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * One non-null atomic value in the form of {@link Encodings}, for planning and metadata. Values of
 * one type compare in key order. Row data never takes this form.
 */
public final class Value implements Comparable<Value>, Serializable {
  private static final long serialVersionUID = 1L;

  private final long number;
  private final byte @Nullable [] bytes;

  private Value(long number, byte @Nullable [] bytes) {
    this.number = number;
    this.bytes = bytes;
  }

  public static Value ofLong(long number) {
    return new Value(number, null);
  }

  /** Keeps the array, which must not change afterwards. */
  public static Value ofBytes(byte[] bytes) {
    return new Value(0, bytes);
  }

  public static Value ofString(String text) {
    return ofBytes(text.getBytes(UTF_8));
  }

  public static Value ofDouble(double value) {
    return ofLong(Encodings.encodeDouble(value));
  }

  public static Value ofFloat(float value) {
    return ofLong(Encodings.encodeFloat(value));
  }

  public static Value ofDecimal(AtomicType type, BigInteger unscaled) {
    if (type.layout() == Layout.LONG) {
      return ofLong(unscaled.longValueExact());
    }
    byte[] number = unscaled.toByteArray();
    byte[] encoded = new byte[Encodings.WIDE_DECIMAL_BYTES];
    Encodings.encodeWideDecimal(number, 0, number.length, encoded, 0);
    return ofBytes(encoded);
  }

  public static Value ofTimestamp(AtomicType type, long millis, int nanosOfMilli) {
    if (type.layout() == Layout.LONG) {
      return ofLong(millis * 1000 + nanosOfMilli / 1000);
    }
    byte[] encoded = new byte[Encodings.NANO_TIMESTAMP_BYTES];
    Encodings.encodeNanoTimestamp(millis, nanosOfMilli, encoded, 0);
    return ofBytes(encoded);
  }

  public boolean isBytes() {
    return bytes != null;
  }

  public long asLong() {
    return number;
  }

  /** The array itself: do not change it. */
  public byte[] asBytes() {
    return requireNonNull(bytes, "not a value of the BYTES layout");
  }

  public BigDecimal asDecimal(AtomicType type) {
    return bytes == null
        ? BigDecimal.valueOf(number, type.scale())
        : new BigDecimal(Encodings.decodeWideDecimal(bytes, 0), type.scale());
  }

  /** A timestamp as an instant. One without a zone counts its wall clock as UTC. */
  public Instant asInstant() {
    return bytes == null
        ? Instant.ofEpochSecond(
            Math.floorDiv(number, 1_000_000L), Math.floorMod(number, 1_000_000L) * 1000)
        : Instant.ofEpochMilli(Encodings.nanoTimestampMillis(bytes, 0))
            .plusNanos(Encodings.nanoTimestampNanosOfMilli(bytes, 0));
  }

  /** The value as people read it, for messages, plans and system tables. */
  public String toText(AtomicType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.toString(number != 0);
      case FLOAT -> Float.toString(Encodings.decodeFloat(number));
      case DOUBLE -> Double.toString(Encodings.decodeDouble(number));
      case DECIMAL -> asDecimal(type).toPlainString();
      case CHAR, VARCHAR -> new String(asBytes(), UTF_8);
      case DATE -> LocalDate.ofEpochDay(number).toString();
      case TIME -> LocalTime.MIDNIGHT.plusNanos(number * 1_000_000).toString();
      case TIMESTAMP, TIMESTAMP_LTZ ->
          LocalDateTime.ofInstant(asInstant(), ZoneOffset.UTC).toString();
      default -> toString();
    };
  }

  @Override
  public int compareTo(Value other) {
    return bytes == null
        ? Long.compare(number, other.number)
        : Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Value that && number == that.number && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return bytes == null ? Long.hashCode(number) : Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return bytes == null ? Long.toString(number) : "0x" + HexFormat.of().formatHex(bytes);
  }
}
