package io.millrace.core.format.index;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Range;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * How indexes hold the values of a type. A key is the value in the form of {@link Encodings},
 * except that timestamps count milliseconds up to precision 3, and microseconds above it.
 */
record KeyType(AtomicType type) {
  private static final XXHash64 XXH64 = XXHashFactory.fastestJavaInstance().hash64();

  boolean isBytes() {
    return type.kind().isString() || type.kind().isBinary();
  }

  /** The stored size of a number, or of the length before a string. */
  int width() {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT -> Byte.BYTES;
      case SMALLINT -> Short.BYTES;
      case BIGINT, DOUBLE, DECIMAL, TIMESTAMP, TIMESTAMP_LTZ -> Long.BYTES;
      default -> Integer.BYTES;
    };
  }

  /** The key of a row that is not null, where keys are numbers. */
  private long number(FlatVector values, int row) {
    if (values instanceof BytesVector timestamps) {
      return micros(timestamps.data(), timestamps.start(row));
    }
    return countsMillis() ? Math.floorDiv(values.slots()[row], 1000) : values.slots()[row];
  }

  /** The keys of the first rows, with anything for a null. */
  FlatVector keysOf(FlatVector values, int count) {
    if (!type.kind().isTimestamp()) {
      return values;
    }
    LongVector keys = new LongVector();
    for (int row = 0; row < count; row++) {
      keys.append(values.isNull(row) ? 0 : number(values, row));
    }
    return keys;
  }

  /** The keys of these values. Beyond microseconds, other values share those keys. */
  Domain keysOf(Domain values) {
    if (!type.kind().isTimestamp()) {
      return values;
    }
    return new Domain(values.ranges().stream().map(this::keysOf).toList(), values.includesNull());
  }

  /** The hash that bloom filters use, of a row that is not null. */
  long hash(FlatVector values, int row) {
    if (isBytes() && values instanceof BytesVector bytes) {
      return XXH64.hash(bytes.data(), bytes.start(row), bytes.length(row), 0);
    }
    return mix(bits(number(values, row)));
  }

  long hash(Value key) {
    return isBytes()
        ? XXH64.hash(key.asBytes(), 0, key.asBytes().length, 0)
        : mix(bits(key.asLong()));
  }

  int storedSize(FlatVector keys, int index) {
    return width() + (keys instanceof BytesVector bytes ? bytes.length(index) : 0);
  }

  void write(FlatVector keys, int index, ByteSink out) {
    if (keys instanceof BytesVector bytes) {
      out.putBigEndian(bytes.length(index));
      out.write(bytes.data(), bytes.start(index), bytes.length(index));
    } else {
      long bits = bits(keys.slots()[index]);
      for (int shift = Byte.SIZE * (width() - 1); shift >= 0; shift -= Byte.SIZE) {
        out.write((int) (bits >> shift));
      }
    }
  }

  Value read(IndexInput in) {
    if (isBytes()) {
      return Value.ofBytes(in.bytes(in.nextInt()));
    }
    long bits = in.number(width());
    return switch (type.kind()) {
      case FLOAT -> Value.ofFloat(Float.intBitsToFloat((int) bits));
      case DOUBLE -> Value.ofDouble(Double.longBitsToDouble(bits));
      default -> Value.ofLong(bits);
    };
  }

  private boolean countsMillis() {
    return type.kind().isTimestamp() && type.precision() <= 3;
  }

  private long bits(long key) {
    return switch (type.kind()) {
      case FLOAT -> Float.floatToIntBits(Encodings.decodeFloat(key));
      case DOUBLE -> Double.doubleToLongBits(Encodings.decodeDouble(key));
      default -> key;
    };
  }

  private Range keysOf(Range timestamps) {
    Value low = timestamps.low();
    Value high = timestamps.high();
    if (type.layout() == Layout.BYTES) {
      return Range.closed(
          low == null ? null : Value.ofLong(micros(low.asBytes(), 0)),
          high == null ? null : Value.ofLong(micros(high.asBytes(), 0)));
    }
    return countsMillis() ? new Range(millisRoundedUp(low), millisRoundedUp(high)) : timestamps;
  }

  private static @Nullable Value millisRoundedUp(@Nullable Value micros) {
    if (micros == null) {
      return null;
    }
    long number = micros.asLong();
    return Value.ofLong(number / 1000 + (number % 1000 > 0 ? 1 : 0));
  }

  // Saturates, so that order holds even for a filter's most distant bounds.
  private static long micros(byte[] timestamp, int at) {
    long millis = Encodings.nanoTimestampMillis(timestamp, at);
    if (millis >= Long.MAX_VALUE / 1000 || millis < Long.MIN_VALUE / 1000) {
      return millis < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return millis * 1000 + Encodings.nanoTimestampNanosOfMilli(timestamp, at) / 1000;
  }

  // Thomas Wang's mix. The format has signed shifts where his has unsigned ones.
  private static long mix(long number) {
    long hash = number * ((1L << 21) - 1) - 1;
    hash = (hash ^ (hash >> 24)) * 265;
    hash = (hash ^ (hash >> 14)) * 21;
    return (hash ^ (hash >> 28)) * ((1L << 31) + 1);
  }
}
