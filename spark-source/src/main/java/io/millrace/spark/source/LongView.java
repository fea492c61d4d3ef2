package io.millrace.spark.source;

import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/** Booleans, numbers, dates, and decimals and timestamps that fit 64 bits. */
final class LongView extends ColumnView {
  private long[] values = new long[0];

  LongView(DataType type) {
    super(type);
  }

  @Override
  void bindValues(Vector vector) {
    values = ((LongVector) vector).slots();
  }

  @Override
  public boolean getBoolean(int row) {
    return values[row] != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) values[row];
  }

  @Override
  public short getShort(int row) {
    return (short) values[row];
  }

  @Override
  public int getInt(int row) {
    return (int) values[row];
  }

  @Override
  public long getLong(int row) {
    return values[row];
  }

  @Override
  public float getFloat(int row) {
    return Encodings.decodeFloat(values[row]);
  }

  @Override
  public double getDouble(int row) {
    return Encodings.decodeDouble(values[row]);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    return isNullAt(row) ? null : Decimal.createUnsafe(values[row], precision, scale);
  }
}
