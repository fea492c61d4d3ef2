package io.millrace.core.scan.merge;

import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.util.List;

/**
 * Turns the key columns of some rows into one vector with the same order. A single column is that
 * vector already. Several become one byte string for each row:
 *
 * <pre>
 * a number           big-endian at its type's width, sign bit flipped
 * bytes, not last    each 00 written as 00 FF, then 00 00
 * bytes, last        as they are
 * </pre>
 */
public final class KeyEncoder {
  private final int[] widths;
  private final BytesVector encoded = new BytesVector();

  public KeyEncoder(List<Field> keyFields) {
    widths = keyFields.stream().mapToInt(field -> width(field.type())).toArray();
  }

  /** Encodes the leading columns. The result is valid while they are, and until the next call. */
  public FlatVector encode(Vector[] columns, int rowCount) {
    if (widths.length == 1) {
      return (FlatVector) columns[0];
    }
    encoded.clear();
    encoded.reserve(rowCount);
    for (int row = 0; row < rowCount; row++) {
      int at = encoded.appendUnfilled(length(columns, row));
      for (int i = 0; i < widths.length; i++) {
        at =
            columns[i] instanceof BytesVector bytes
                ? putBytes(bytes, row, i == widths.length - 1, encoded.data(), at)
                : putNumber(((LongVector) columns[i]).get(row), widths[i], encoded.data(), at);
      }
    }
    return encoded;
  }

  private int length(Vector[] columns, int row) {
    int length = 0;
    for (int i = 0; i < widths.length; i++) {
      if (columns[i] instanceof BytesVector bytes) {
        length += bytes.length(row) + (i == widths.length - 1 ? 0 : zeros(bytes, row) + 2);
      } else {
        length += widths[i];
      }
    }
    return length;
  }

  private static int zeros(BytesVector bytes, int row) {
    byte[] data = bytes.data();
    int zeros = 0;
    for (int i = bytes.start(row), end = i + bytes.length(row); i < end; i++) {
      zeros += data[i] == 0 ? 1 : 0;
    }
    return zeros;
  }

  private static int putNumber(long number, int width, byte[] out, int at) {
    long flipped = number ^ (1L << (8 * width - 1));
    for (int i = 0; i < width; i++) {
      out[at + i] = (byte) (flipped >>> (8 * (width - 1 - i)));
    }
    return at + width;
  }

  private static int putBytes(BytesVector bytes, int row, boolean last, byte[] out, int at) {
    byte[] data = bytes.data();
    if (last) {
      System.arraycopy(data, bytes.start(row), out, at, bytes.length(row));
      return at + bytes.length(row);
    }
    for (int i = bytes.start(row), end = i + bytes.length(row); i < end; i++) {
      out[at++] = data[i];
      if (data[i] == 0) {
        out[at++] = (byte) 0xFF;
      }
    }
    out[at] = 0;
    out[at + 1] = 0;
    return at + 2;
  }

  private static int width(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT -> Byte.BYTES;
      case SMALLINT -> Short.BYTES;
      case INT, FLOAT, DATE, TIME -> Integer.BYTES;
      default -> Long.BYTES;
    };
  }
}
