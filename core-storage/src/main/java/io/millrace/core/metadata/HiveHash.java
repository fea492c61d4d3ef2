package io.millrace.core.metadata;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import java.math.BigDecimal;
import java.util.List;

/** The hash by which Hive buckets a row. Only decimals wider than 18 digits allocate. */
final class HiveHash {
  private final AtomicType[] types;

  HiveHash(List<Field> fields) {
    types = fields.stream().map(Field::atomicType).toArray(AtomicType[]::new);
  }

  int of(FlatVector[] columns, int row) {
    int hash = 0;
    for (int i = 0; i < types.length; i++) {
      hash *= 31;
      if (!columns[i].isNull(row)) {
        hash +=
            columns[i] instanceof BytesVector bytes
                ? ofBytes(types[i], bytes.data(), bytes.start(row), bytes.length(row))
                : ofNumber(types[i], columns[i].slots()[row]);
      }
    }
    return hash;
  }

  // Adding 0.0 turns -0.0 into 0.0.
  private static int ofNumber(AtomicType type, long value) {
    return switch (type.kind()) {
      case BIGINT -> Long.hashCode(value);
      case FLOAT -> Float.hashCode(Encodings.decodeFloat(value) + 0.0f);
      case DOUBLE -> Double.hashCode(Encodings.decodeDouble(value) + 0.0);
      case DECIMAL -> ofDecimal(value, type.scale());
      default -> (int) value;
    };
  }

  private static int ofBytes(AtomicType type, byte[] data, int start, int length) {
    if (type.kind() == TypeKind.DECIMAL) {
      BigDecimal shortest =
          new BigDecimal(Encodings.decodeWideDecimal(data, start), type.scale())
              .stripTrailingZeros();
      return shortest.setScale(Math.max(0, shortest.scale())).hashCode();
    }
    int hash = 0;
    for (int i = start; i < start + length; i++) {
      hash = 31 * hash + data[i];
    }
    return hash;
  }

  /** {@link BigDecimal#hashCode} of the number without the zeros that end its fraction. */
  private static int ofDecimal(long unscaled, int scale) {
    long magnitude = Math.abs(unscaled);
    int fractionDigits = scale;
    while (fractionDigits > 0 && magnitude % 10 == 0) {
      magnitude /= 10;
      fractionDigits--;
    }
    int digitsHash = 31 * (int) (magnitude >>> 32) + (int) magnitude;
    return 31 * Long.signum(unscaled) * digitsHash + fractionDigits;
  }
}
