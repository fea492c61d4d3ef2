package io.millrace.core.format.parquet.write;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.Vectors;
import java.math.BigInteger;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** How an atomic type is stored in a file: its declaration, and its PLAIN encoding. */
final class PhysicalType {
  private static final int MAX_INT_DECIMAL_PRECISION = 9;
  private static final int MAX_MILLIS_PRECISION = 3;
  private static final int INT96_BYTES = 12;
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final int JULIAN_DAY_OF_EPOCH = 2_440_588;

  private final AtomicType logical;
  private final PrimitiveTypeName name;
  private final int width;
  private final boolean millis;

  PhysicalType(AtomicType logical) {
    this.logical = logical;
    name = nameOf(logical);
    millis = logical.kind().isTimestamp() && logical.precision() <= MAX_MILLIS_PRECISION;
    width =
        switch (name) {
          case BOOLEAN -> 1;
          case INT32, FLOAT, BINARY -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case INT96 -> INT96_BYTES;
          case FIXED_LEN_BYTE_ARRAY -> BigInteger.TEN.pow(logical.precision()).bitLength() / 8 + 1;
        };
  }

  AtomicType logical() {
    return logical;
  }

  /** The bytes of a plain value; for byte strings, of the length before it. */
  int width() {
    return width;
  }

  boolean isInteger() {
    return name == PrimitiveTypeName.INT32 || name == PrimitiveTypeName.INT64;
  }

  boolean isInt96() {
    return name == PrimitiveTypeName.INT96;
  }

  /** False for the types that readers do not expect a dictionary for in version 1 files. */
  boolean allowsDictionary() {
    return name != PrimitiveTypeName.BOOLEAN && name != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
  }

  FlatVector newVector() {
    return (FlatVector) Vectors.of(logical);
  }

  /** The number that an integer type stores for a slot. */
  long integer(long slot) {
    return millis ? Math.floorDiv(slot, 1000L) : slot;
  }

  PrimitiveType declare(String fieldName, int id, Repetition repetition) {
    Types.PrimitiveBuilder<PrimitiveType> builder = Types.primitive(name, repetition);
    if (name == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY) {
      builder = builder.length(width);
    }
    return builder.as(annotation()).id(id).named(fieldName);
  }

  /** The plain size of the rows {@code [from, to)}, with a boolean as one byte. */
  long plainBytes(FlatVector values, int from, int to) {
    long bytes = (long) width * (to - from);
    if (name == PrimitiveTypeName.BINARY) {
      long[] slots = values.slots();
      for (int row = from; row < to; row++) {
        bytes += BytesVector.sliceLength(slots[row]);
      }
    }
    return bytes;
  }

  /** Appends the first {@code count} values, of which none is null. */
  void encodePlain(FlatVector values, int count, ByteSink out) {
    long length =
        name == PrimitiveTypeName.BOOLEAN ? (count + 7) / 8 : plainBytes(values, 0, count);
    int at = out.appendUnfilled(length);
    switch (name) {
      case BOOLEAN -> putBooleans(values.slots(), count, out.array(), at);
      case INT32, FLOAT -> putInts(values.slots(), count, out.array(), at);
      case INT64, DOUBLE -> putLongs(values.slots(), count, out.array(), at);
      case BINARY -> putByteStrings((BytesVector) values, count, out.array(), at);
      case FIXED_LEN_BYTE_ARRAY -> putWideDecimals((BytesVector) values, count, out.array(), at);
      case INT96 -> putNanoTimestamps((BytesVector) values, count, out.array(), at);
    }
  }

  private static void putBooleans(long[] slots, int count, byte[] out, int at) {
    for (int from = 0; from < count; from += 8) {
      long bits = 0;
      for (int i = from; i < Math.min(count, from + 8); i++) {
        bits |= slots[i] << (i - from);
      }
      out[at + from / 8] = (byte) bits;
    }
  }

  private void putInts(long[] slots, int count, byte[] out, int at) {
    boolean real = name == PrimitiveTypeName.FLOAT;
    for (int i = 0; i < count; i++) {
      int bits = real ? Float.floatToRawIntBits(Encodings.decodeFloat(slots[i])) : (int) slots[i];
      ByteSink.INTS.set(out, at + i * Integer.BYTES, bits);
    }
  }

  private void putLongs(long[] slots, int count, byte[] out, int at) {
    boolean real = name == PrimitiveTypeName.DOUBLE;
    for (int i = 0; i < count; i++) {
      long bits =
          real ? Double.doubleToRawLongBits(Encodings.decodeDouble(slots[i])) : integer(slots[i]);
      ByteSink.LONGS.set(out, at + i * Long.BYTES, bits);
    }
  }

  private static void putByteStrings(BytesVector values, int count, byte[] out, int start) {
    byte[] data = values.data();
    int at = start;
    for (int i = 0; i < count; i++) {
      int length = values.length(i);
      ByteSink.INTS.set(out, at, length);
      System.arraycopy(data, values.start(i), out, at + Integer.BYTES, length);
      at += Integer.BYTES + length;
    }
  }

  private void putWideDecimals(BytesVector values, int count, byte[] out, int at) {
    int dropped = Encodings.WIDE_DECIMAL_BYTES - width;
    // The flipped sign bit is in the first byte, which narrower forms drop.
    byte signFlip = dropped == 0 ? Byte.MIN_VALUE : 0;
    for (int i = 0; i < count; i++) {
      System.arraycopy(values.data(), values.start(i) + dropped, out, at + i * width, width);
      out[at + i * width] ^= signFlip;
    }
  }

  private static void putNanoTimestamps(BytesVector values, int count, byte[] out, int at) {
    for (int i = 0; i < count; i++) {
      long epochMillis = Encodings.nanoTimestampMillis(values.data(), values.start(i));
      long nanosOfDay =
          Math.floorMod(epochMillis, MILLIS_PER_DAY) * 1_000_000
              + Encodings.nanoTimestampNanosOfMilli(values.data(), values.start(i));
      int day = (int) Math.floorDiv(epochMillis, MILLIS_PER_DAY) + JULIAN_DAY_OF_EPOCH;
      ByteSink.LONGS.set(out, at + i * INT96_BYTES, nanosOfDay);
      ByteSink.INTS.set(out, at + i * INT96_BYTES + Long.BYTES, day);
    }
  }

  private static PrimitiveTypeName nameOf(AtomicType type) {
    boolean wide = type.layout() == Layout.BYTES;
    return switch (type.kind()) {
      case BOOLEAN -> PrimitiveTypeName.BOOLEAN;
      case TINYINT, SMALLINT, INT, DATE, TIME -> PrimitiveTypeName.INT32;
      case BIGINT -> PrimitiveTypeName.INT64;
      case FLOAT -> PrimitiveTypeName.FLOAT;
      case DOUBLE -> PrimitiveTypeName.DOUBLE;
      case DECIMAL -> {
        if (type.precision() <= MAX_INT_DECIMAL_PRECISION) {
          yield PrimitiveTypeName.INT32;
        }
        yield wide ? PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY : PrimitiveTypeName.INT64;
      }
      case TIMESTAMP, TIMESTAMP_LTZ -> wide ? PrimitiveTypeName.INT96 : PrimitiveTypeName.INT64;
      case CHAR, VARCHAR, BINARY, VARBINARY -> PrimitiveTypeName.BINARY;
      case ARRAY, MAP, MULTISET, ROW, VARIANT ->
          throw new IllegalArgumentException("Not atomic: " + type);
    };
  }

  private @Nullable LogicalTypeAnnotation annotation() {
    return switch (logical.kind()) {
      case TINYINT -> LogicalTypeAnnotation.intType(Byte.SIZE, true);
      case SMALLINT -> LogicalTypeAnnotation.intType(Short.SIZE, true);
      case DECIMAL -> LogicalTypeAnnotation.decimalType(logical.scale(), logical.precision());
      case CHAR, VARCHAR -> LogicalTypeAnnotation.stringType();
      case DATE -> LogicalTypeAnnotation.dateType();
      case TIME -> LogicalTypeAnnotation.timeType(true, TimeUnit.MILLIS);
      case TIMESTAMP, TIMESTAMP_LTZ ->
          name == PrimitiveTypeName.INT96
              ? null
              : LogicalTypeAnnotation.timestampType(
                  logical.kind() == TypeKind.TIMESTAMP_LTZ,
                  millis ? TimeUnit.MILLIS : TimeUnit.MICROS);
      default -> null;
    };
  }
}
