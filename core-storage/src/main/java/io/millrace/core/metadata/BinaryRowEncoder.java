package io.millrace.core.metadata;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * Lays rows of vectors out as binary rows, in a buffer that it reuses. Hashes and equality are over
 * the bytes, so every choice here, padding included, is part of the format.
 *
 * <pre>
 * | kind byte, null bits; padded to 8 | an 8-byte slot for each field | longer values, each padded to 8 |
 *
 * slot, little-endian:   a number, not sign-extended
 *                      | up to 7 bytes, and 0x80 + their count in the last byte
 *                      | offset in the high half; length, or nanoseconds, in the low half
 * </pre>
 */
public final class BinaryRowEncoder {

  static final int MILLIS_PRECISION = 3;

  private static final int MAX_INLINE_BYTES = 7;
  private static final int HASH_SEED = 42;

  private final DataType[] types;
  private final int headerBytes;
  private byte[] buffer;
  private int length;

  public BinaryRowEncoder(List<Field> fields) {
    types = fields.stream().map(Field::type).toArray(DataType[]::new);
    headerBytes = headerBytes(types.length);
    buffer = new byte[headerBytes + types.length * Long.BYTES];
  }

  static int headerBytes(int fieldCount) {
    return (fieldCount + 71) / 64 * Long.BYTES;
  }

  /** Replaces the buffer's content by one row of the columns. */
  public void encode(FlatVector[] columns, int row) {
    length = headerBytes + types.length * Long.BYTES;
    for (int at = 0; at < headerBytes; at += Long.BYTES) {
      ByteSink.LONGS.set(buffer, at, 0L);
    }
    for (int i = 0; i < types.length; i++) {
      long slot;
      if (columns[i].isNull(row)) {
        buffer[1 + i / 8] |= (byte) (1 << (i % 8));
        slot = nullSlot(types[i]);
      } else if (columns[i] instanceof BytesVector bytes) {
        slot = slot((AtomicType) types[i], bytes.data(), bytes.start(row), bytes.length(row));
      } else {
        slot = slot((AtomicType) types[i], columns[i].slots()[row]);
      }
      ByteSink.LONGS.set(buffer, headerBytes + i * Long.BYTES, slot);
    }
  }

  /** The row's MurmurHash3, from which buckets are derived. */
  public int hash() {
    return MurmurHash3.hash32x86(buffer, 0, length, HASH_SEED);
  }

  /** The row's bytes, valid until the next {@link #encode}. */
  public byte[] buffer() {
    return buffer;
  }

  public int length() {
    return length;
  }

  public BinaryRow toRow() {
    return new BinaryRow(types.length, Arrays.copyOf(buffer, length));
  }

  private long nullSlot(DataType type) {
    if (type.kind() == TypeKind.DECIMAL && type.layout() == Layout.BYTES) {
      return (long) allocate(Encodings.WIDE_DECIMAL_BYTES) << 32;
    }
    if (type.kind().isTimestamp() && ((AtomicType) type).precision() > MILLIS_PRECISION) {
      return (long) allocate(Long.BYTES) << 32;
    }
    return 0;
  }

  private long slot(AtomicType type, long value) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT -> value & 0xFF;
      case SMALLINT -> value & 0xFFFF;
      case INT, DATE, TIME -> value & 0xFFFF_FFFFL;
      case FLOAT -> Float.floatToIntBits(Encodings.decodeFloat(value)) & 0xFFFF_FFFFL;
      case DOUBLE -> Double.doubleToLongBits(Encodings.decodeDouble(value));
      case TIMESTAMP, TIMESTAMP_LTZ ->
          type.precision() <= MILLIS_PRECISION
              ? Math.floorDiv(value, 1000)
              : timestampSlot(Math.floorDiv(value, 1000), Math.floorMod(value, 1000) * 1000);
      default -> value;
    };
  }

  private long slot(AtomicType type, byte[] data, int start, int count) {
    if (type.kind() == TypeKind.DECIMAL) {
      return wideDecimalSlot(data, start);
    }
    if (type.kind().isTimestamp()) {
      return timestampSlot(
          Encodings.nanoTimestampMillis(data, start),
          Encodings.nanoTimestampNanosOfMilli(data, start));
    }
    if (count <= MAX_INLINE_BYTES) {
      long slot = (0x80L | count) << 56;
      for (int i = 0; i < count; i++) {
        slot |= (data[start + i] & 0xFFL) << (8 * i);
      }
      return slot;
    }
    int offset = allocate(count);
    System.arraycopy(data, start, buffer, offset, count);
    return (long) offset << 32 | count;
  }

  private long timestampSlot(long millis, int nanosOfMilli) {
    int offset = allocate(Long.BYTES);
    ByteSink.LONGS.set(buffer, offset, millis);
    return (long) offset << 32 | nanosOfMilli;
  }

  // The shortest two's complement, at the left of 16 bytes.
  private long wideDecimalSlot(byte[] data, int start) {
    int width = Encodings.WIDE_DECIMAL_BYTES;
    int offset = allocate(width);
    System.arraycopy(data, start, buffer, offset, width);
    buffer[offset] ^= Byte.MIN_VALUE;
    int redundant = 0;
    while (redundant < width - 1
        && buffer[offset + redundant] == buffer[offset + redundant + 1] >> 7) {
      redundant++;
    }
    int count = width - redundant;
    System.arraycopy(buffer, offset + redundant, buffer, offset, count);
    Arrays.fill(buffer, offset + count, offset + width, (byte) 0);
    return (long) offset << 32 | count;
  }

  /** Appends zeroed space, rounded up to 8 bytes, and gives its offset. */
  private int allocate(int count) {
    int offset = length;
    length += (count + 7) & ~7;
    if (length > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * length);
    }
    Arrays.fill(buffer, offset, length, (byte) 0);
    return offset;
  }
}
