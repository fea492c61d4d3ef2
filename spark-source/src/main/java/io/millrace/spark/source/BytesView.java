package io.millrace.spark.source;

import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.SharedValues;
import io.millrace.core.value.vector.Vector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Strings, binary, and the decimals and timestamps that need more than 64 bits. */
final class BytesView extends ColumnView {
  private long[] slices = new long[0];
  private byte[] data = new byte[0];
  private @Nullable Object @Nullable [] sharedStrings;

  BytesView(DataType type) {
    super(type);
  }

  @Override
  void bindValues(Vector vector) {
    BytesVector bytes = (BytesVector) vector;
    slices = bytes.slots();
    data = bytes.data();
    SharedValues shared = bytes.shared();
    sharedStrings = shared == null ? null : shared.objects();
  }

  /**
   * Spark's strings are costly to make, having volatile fields, so a dictionary's are made once.
   */
  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    long slice = slices[row];
    @Nullable Object[] strings = sharedStrings;
    if (strings == null) {
      return string(slice);
    }
    int place = SharedValues.placeOf(slice);
    if (strings[place] instanceof UTF8String known) {
      return known;
    }
    UTF8String made = string(slice);
    strings[place] = made;
    return made;
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    int start = BytesVector.sliceStart(slices[row]);
    return isNullAt(row)
        ? null
        : Arrays.copyOfRange(data, start, start + BytesVector.sliceLength(slices[row]));
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    BigInteger unscaled = Encodings.decodeWideDecimal(data, BytesVector.sliceStart(slices[row]));
    return Decimal.apply(new BigDecimal(unscaled, scale), precision, scale);
  }

  /** A timestamp in nanoseconds, floored to Spark's microseconds. */
  @Override
  public long getLong(int row) {
    if (isNullAt(row)) {
      return 0; // Spark's bulk getters also ask for null rows, which have no bytes.
    }
    int start = BytesVector.sliceStart(slices[row]);
    return Encodings.nanoTimestampMillis(data, start) * 1000
        + Encodings.nanoTimestampNanosOfMilli(data, start) / 1000;
  }

  private UTF8String string(long slice) {
    return UTF8String.fromBytes(
        data, BytesVector.sliceStart(slice), BytesVector.sliceLength(slice));
  }
}
