package io.millrace.benchmarks.kernels;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.options.ParquetOptions;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.Map;
import java.util.SplittableRandom;

/** A physical type and an encoding, with values and options that make the writer choose them. */
public enum SampleColumn {
  BOOLEAN_PLAIN,
  INT32_PLAIN,
  INT32_DICTIONARY,
  INT32_DELTA,
  INT64_PLAIN,
  INT64_PLAIN_WITH_NULLS,
  INT64_DICTIONARY,
  INT64_DELTA,
  FLOAT_PLAIN,
  DOUBLE_PLAIN,
  DOUBLE_DICTIONARY,
  BINARY_PLAIN,
  BINARY_DICTIONARY;

  private static final int DISTINCT_VALUES = 1000;

  AtomicType type() {
    return switch (this) {
      case BOOLEAN_PLAIN -> AtomicType.BOOLEAN;
      case INT32_PLAIN, INT32_DICTIONARY, INT32_DELTA -> AtomicType.INT;
      case INT64_PLAIN, INT64_PLAIN_WITH_NULLS, INT64_DICTIONARY, INT64_DELTA -> AtomicType.BIGINT;
      case FLOAT_PLAIN -> AtomicType.FLOAT;
      case DOUBLE_PLAIN, DOUBLE_DICTIONARY -> AtomicType.DOUBLE;
      case BINARY_PLAIN, BINARY_DICTIONARY -> AtomicType.STRING;
    };
  }

  Map<String, String> writerOptions() {
    return Map.of(
        ParquetOptions.ENABLE_DICTIONARY.key(), Boolean.toString(hasDictionary()),
        ParquetOptions.ENABLE_DELTA.key(), Boolean.toString(hasDeltas()));
  }

  Vector values(int count) {
    SplittableRandom random = new SplittableRandom(1);
    Vector values = Vectors.of(type());
    for (int row = 0; row < count; row++) {
      if (this == INT64_PLAIN_WITH_NULLS && random.nextInt(5) == 0) {
        values.appendNull();
      } else if (hasDeltas()) {
        append(values, 16 * row + random.nextInt(16));
      } else {
        append(values, random.nextInt(hasDictionary() ? DISTINCT_VALUES : Integer.MAX_VALUE));
      }
    }
    return values;
  }

  private boolean hasDictionary() {
    return name().endsWith("DICTIONARY");
  }

  private boolean hasDeltas() {
    return name().endsWith("DELTA");
  }

  private void append(Vector values, int number) {
    if (values instanceof BytesVector strings) {
      byte[] text = ("customer " + number).getBytes(UTF_8);
      strings.append(text, 0, text.length);
      return;
    }
    ((LongVector) values)
        .append(
            switch (type().kind()) {
              case BOOLEAN -> number & 1;
              case FLOAT -> Encodings.encodeFloat(number / 16f);
              case DOUBLE -> Encodings.encodeDouble(number / 16d);
              default -> number;
            });
  }
}
