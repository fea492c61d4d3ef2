package io.millrace.core.format.orc;

import io.millrace.core.format.file.UnfitValueException;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.LongVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.Decimal64ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.orc.TypeDescription;

/** The loops that pick atomic values from the library's vectors. */
final class FlatImports {
  private static final int NANOS_PER_MILLI = 1_000_000;

  private FlatImports() {}

  static VectorImport of(AtomicType type, TypeDescription stored, InstantShift shift) {
    boolean isLong = type.layout() == Layout.LONG;
    return switch (type.kind()) {
      case FLOAT, DOUBLE -> floats(type.kind() == TypeKind.FLOAT);
      case CHAR, VARCHAR, BINARY, VARBINARY -> bytes();
      case DECIMAL ->
          isLong
              ? longs(new Decimal64ColumnVector(1, stored.getPrecision(), stored.getScale()))
              : wideDecimals(new DecimalColumnVector(1, stored.getPrecision(), stored.getScale()));
      case TIMESTAMP, TIMESTAMP_LTZ -> isLong ? micros(shift) : nanos(shift);
      default -> longs(new LongColumnVector(1));
    };
  }

  /** Turns a row into its place: a repeating vector promises only the first. */
  private static int placeMask(ColumnVector source) {
    return source.isRepeating ? 0 : -1;
  }

  private static VectorImport longs(LongColumnVector source) {
    return new VectorImport(
        source,
        (rows, count, vector) -> {
          LongVector out = (LongVector) vector;
          long[] values = source.vector;
          long[] slots = out.slots();
          int at = out.size();
          if (source.isRepeating) {
            Arrays.fill(slots, at, at + count, values[0]);
          } else if (rows[count - 1] - rows[0] == count - 1) {
            System.arraycopy(values, rows[0], slots, at, count);
          } else {
            for (int i = 0; i < count; i++) {
              slots[at + i] = values[rows[i]];
            }
          }
          out.advance(count);
        });
  }

  // The library calls a mix of 0.0 and -0.0 repeating, but fills in every row all the same.
  private static VectorImport floats(boolean isSingle) {
    DoubleColumnVector source = new DoubleColumnVector(1);
    return new VectorImport(
        source,
        (rows, count, vector) -> {
          LongVector out = (LongVector) vector;
          double[] values = source.vector;
          long[] slots = out.slots();
          int at = out.size();
          for (int i = 0; i < count; i++) {
            double value = values[rows[i]];
            slots[at + i] =
                isSingle ? Encodings.encodeFloat((float) value) : Encodings.encodeDouble(value);
          }
          out.advance(count);
        });
  }

  // The values of a span lie in one array, its own or the dictionary, that is never overwritten.
  private static VectorImport bytes() {
    BytesColumnVector source = new BytesColumnVector(1);
    return new VectorImport(
        source,
        (rows, count, vector) -> {
          BytesVector out = (BytesVector) vector;
          long[] slots = out.slots();
          int at = out.size();
          int mask = placeMask(source);
          byte[] buffer = null;
          for (int i = 0; i < count; i++) {
            int row = rows[i] & mask;
            if (!source.noNulls && source.isNull[row]) {
              slots[at + i] = 0;
              continue;
            }
            if (buffer == null) {
              buffer = source.vector[row];
            } else if (buffer != source.vector[row]) {
              throw new IllegalStateException("The strings of a span lie in several arrays");
            }
            slots[at + i] = BytesVector.slice(source.start[row], source.length[row]);
          }
          out.advance(count, buffer == null ? out.data() : buffer);
        });
  }

  // The nanoseconds are those of the second, and negative in the last second of 1969.
  private static VectorImport micros(InstantShift shift) {
    TimestampColumnVector source = new TimestampColumnVector(1);
    return new VectorImport(
        source,
        (rows, count, vector) -> {
          LongVector out = (LongVector) vector;
          long[] slots = out.slots();
          int at = out.size();
          int mask = placeMask(source);
          for (int i = 0; i < count; i++) {
            int row = rows[i] & mask;
            slots[at + i] =
                shift.toValue(source.time[row]) * 1000
                    + Math.floorDiv(source.nanos[row] % NANOS_PER_MILLI, 1000);
          }
          out.advance(count);
        });
  }

  private static VectorImport nanos(InstantShift shift) {
    TimestampColumnVector source = new TimestampColumnVector(1);
    return new VectorImport(
        source,
        (rows, count, vector) -> {
          BytesVector out = (BytesVector) vector;
          for (int i = 0; i < count; i++) {
            int row = rows[i] & placeMask(source);
            int nanos = source.nanos[row] % NANOS_PER_MILLI;
            long millis = shift.toValue(source.time[row]) + Math.floorDiv(nanos, NANOS_PER_MILLI);
            int at = out.appendUnfilled(Encodings.NANO_TIMESTAMP_BYTES);
            Encodings.encodeNanoTimestamp(
                millis, Math.floorMod(nanos, NANOS_PER_MILLI), out.data(), at);
          }
        });
  }

  private static VectorImport wideDecimals(DecimalColumnVector source) {
    long[] scratch = new long[HiveDecimal.SCRATCH_LONGS_LEN];
    byte[] number = new byte[HiveDecimal.SCRATCH_BUFFER_LEN_BIG_INTEGER_BYTES];
    ByteBuffer encoded = ByteBuffer.allocate(Encodings.WIDE_DECIMAL_BYTES);
    return new VectorImport(
        source,
        (rows, count, vector) -> {
          BytesVector out = (BytesVector) vector;
          for (int i = 0; i < count; i++) {
            int row = rows[i] & placeMask(source);
            if (source.noNulls || !source.isNull[row]) {
              HiveDecimalWritable value = source.vector[row];
              int length = value.bigIntegerBytes(scratch, number);
              Encodings.encodeWideDecimal(number, 0, length, encoded.array(), 0);
              appendZeros(encoded, source.scale - value.scale());
            }
            out.append(encoded.array(), 0, encoded.capacity());
          }
        });
  }

  /** Restores the trailing zeros that the library strips from a decimal. */
  private static void appendZeros(ByteBuffer encoded, int zeros) {
    if (zeros < 0) {
      throw new UnfitValueException();
    }
    long high = encoded.getLong(0) ^ Long.MIN_VALUE;
    long low = encoded.getLong(Long.BYTES);
    for (int i = 0; i < zeros; i++) {
      high = high * 10 + Math.multiplyHigh(low, 10) + (low < 0 ? 10 : 0);
      low *= 10;
    }
    encoded.putLong(0, high ^ Long.MIN_VALUE).putLong(Long.BYTES, low);
  }
}
