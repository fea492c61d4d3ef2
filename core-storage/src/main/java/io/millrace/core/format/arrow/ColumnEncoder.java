package io.millrace.core.format.arrow;

import io.millrace.core.format.log.LogSchema;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Gathers the values of one Arrow field for the next record batch, as its plain buffers. */
final class ColumnEncoder {
  private final DataType type;
  private final ByteSink validity = new ByteSink();
  private final ByteSink offsets = new ByteSink();
  private final ByteSink values = new ByteSink();
  private final List<ColumnEncoder> children = new ArrayList<>();
  private final boolean hasOffsets;
  private int count;
  private int nullCount;

  ColumnEncoder(DataType type) {
    this.type = type;
    hasOffsets = type.layout() == Layout.LIST || type.kind().isString() || type.kind().isBinary();
    if (type.layout() == Layout.LIST) {
      children.add(new ColumnEncoder(LogSchema.element(type)));
    } else if (type.layout() == Layout.STRUCT) {
      LogSchema.members(type).forEach(member -> children.add(new ColumnEncoder(member.type())));
    } else if (ArrowTypes.isNanoTimestamp(type)) {
      children.add(new ColumnEncoder(AtomicType.BIGINT));
      children.add(new ColumnEncoder(AtomicType.INT));
    }
    clear();
  }

  int count() {
    return count;
  }

  int nullCount() {
    return nullCount;
  }

  /** Lists this field and its descendants, and their buffers, in Arrow's order. */
  void flatten(List<ColumnEncoder> nodes, List<ByteSink> buffers) {
    nodes.add(this);
    buffers.add(validity);
    if (hasOffsets) {
      buffers.add(offsets);
    }
    if (type instanceof AtomicType && children.isEmpty()) {
      buffers.add(values);
    }
    children.forEach(child -> child.flatten(nodes, buffers));
  }

  /** Empties this field, though not its descendants. */
  void clear() {
    count = 0;
    nullCount = 0;
    validity.truncate(0);
    values.truncate(0);
    offsets.truncate(0);
    offsets.putInt(0);
  }

  void append(Vector vector, int from, int to) {
    appendValidity(vector, from, to);
    if (vector instanceof ListVector lists) {
      ColumnEncoder elements = children.get(0);
      for (int row = from; row < to; row++) {
        offsets.putInt(Math.addExact(elements.count, lists.end(row) - lists.start(from)));
      }
      elements.append(lists.elements(), lists.start(from), lists.start(to));
    } else if (vector instanceof StructVector structs) {
      for (int i = 0; i < children.size(); i++) {
        children.get(i).append(structs.member(i), from, to);
      }
    } else if (vector instanceof LongVector numbers) {
      appendNumbers(numbers.slots(), from, to);
    } else if (hasOffsets) {
      appendStrings((BytesVector) vector, from, to);
    } else if (children.isEmpty()) {
      appendWideDecimals((BytesVector) vector, from, to);
    } else {
      appendNanoTimestamps((BytesVector) vector, from, to);
    }
    count += to - from;
  }

  // The buffer stays empty until the first null, as Arrow allows.
  private void appendValidity(Vector vector, int from, int to) {
    if (nullCount > 0) {
      extendBits(validity, count + to - from, (byte) -1);
    }
    if (vector.mayHaveNulls()) {
      for (int row = from; row < to; row++) {
        if (vector.isNull(row)) {
          if (nullCount++ == 0) {
            extendBits(validity, count + to - from, (byte) -1);
          }
          int bit = count + row - from;
          validity.array()[bit >>> 3] &= (byte) ~(1 << (bit & 7));
        }
      }
    }
  }

  private void appendNumbers(long[] slots, int from, int to) {
    if (type.kind() == TypeKind.BOOLEAN) {
      extendBits(values, count + to - from, (byte) 0);
      for (int row = from, bit = count; row < to; row++, bit++) {
        values.array()[bit >>> 3] |= (byte) (slots[row] << (bit & 7));
      }
      return;
    }
    int width = ArrowTypes.width(type.kind());
    int start = values.appendUnfilled((long) width * (to - from));
    byte[] out = values.array();
    if (type.kind() == TypeKind.DOUBLE) {
      for (int row = from, at = start; row < to; row++, at += Long.BYTES) {
        ByteSink.LONGS.set(out, at, Double.doubleToRawLongBits(Encodings.decodeDouble(slots[row])));
      }
    } else if (type.kind() == TypeKind.FLOAT) {
      for (int row = from, at = start; row < to; row++, at += Integer.BYTES) {
        ByteSink.INTS.set(out, at, Float.floatToRawIntBits(Encodings.decodeFloat(slots[row])));
      }
    } else if (width == Long.BYTES) {
      for (int row = from, at = start; row < to; row++, at += Long.BYTES) {
        ByteSink.LONGS.set(out, at, slots[row]);
      }
    } else if (width == Integer.BYTES) {
      for (int row = from, at = start; row < to; row++, at += Integer.BYTES) {
        ByteSink.INTS.set(out, at, (int) slots[row]);
      }
    } else if (width == ArrowTypes.DECIMAL_BYTES) {
      for (int row = from, at = start; row < to; row++, at += width) {
        ByteSink.LONGS.set(out, at, slots[row]);
        ByteSink.LONGS.set(out, at + Long.BYTES, slots[row] >> 63);
      }
    } else {
      for (int row = from, at = start; row < to; row++, at += width) {
        // For a width of one, the second store replaces the first.
        out[at + width - 1] = (byte) (slots[row] >> Byte.SIZE);
        out[at] = (byte) slots[row];
      }
    }
  }

  private void appendStrings(BytesVector strings, int from, int to) {
    for (int row = from; row < to; row++) {
      values.write(strings.data(), strings.start(row), strings.length(row));
      offsets.putInt(values.size());
    }
  }

  private void appendWideDecimals(BytesVector decimals, int from, int to) {
    byte[] data = decimals.data();
    for (int row = from; row < to; row++) {
      boolean isNull = decimals.isNull(row);
      int at = decimals.start(row);
      values.putLong(isNull ? 0 : Long.reverseBytes(ByteReader.longAt(data, at + Long.BYTES)));
      values.putLong(isNull ? 0 : Long.reverseBytes(ByteReader.longAt(data, at)) ^ Long.MIN_VALUE);
    }
  }

  private void appendNanoTimestamps(BytesVector times, int from, int to) {
    ColumnEncoder millis = children.get(0);
    ColumnEncoder nanos = children.get(1);
    for (int row = from; row < to; row++) {
      boolean isNull = times.isNull(row);
      millis.values.putLong(
          isNull ? 0 : Encodings.nanoTimestampMillis(times.data(), times.start(row)));
      nanos.values.putInt(
          isNull ? 0 : Encodings.nanoTimestampNanosOfMilli(times.data(), times.start(row)));
    }
    millis.count += to - from;
    nanos.count += to - from;
  }

  private static void extendBits(ByteSink bits, int bitCount, byte fill) {
    int start = bits.appendUnfilled((bitCount + 7L) / Byte.SIZE - bits.size());
    Arrays.fill(bits.array(), start, bits.size(), fill);
  }
}
