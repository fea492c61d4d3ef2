package io.millrace.benchmarks.kernels;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;

/** A kind of primary key, whose values ascend with a number below 2<sup>20</sup>. */
public enum SampleKey {
  LONG,
  STRING,
  COMPOSITE;

  static final int BITS = 20;

  List<Field> fields() {
    Field id = new Field(0, "id", AtomicType.BIGINT);
    Field name = new Field(1, "name", AtomicType.STRING);
    return switch (this) {
      case LONG -> List.of(id);
      case STRING -> List.of(name);
      case COMPOSITE -> List.of(name, id);
    };
  }

  void append(Vector[] columns, int number) {
    for (Vector column : columns) {
      if (column instanceof BytesVector strings) {
        byte[] text = (this == STRING ? uuid(number) : path(number)).getBytes(UTF_8);
        strings.append(text, 0, text.length);
      } else {
        ((LongVector) column).append(number);
      }
    }
  }

  private static String uuid(long number) {
    SplittableRandom random = new SplittableRandom(number);
    long high = (number << (Long.SIZE - BITS)) | (random.nextLong() >>> BITS);
    return new UUID(high, random.nextLong()).toString();
  }

  private static String path(int number) {
    return "organisations/europe-west/accounting/tenants/" + (100_000 + number / 1000);
  }
}
