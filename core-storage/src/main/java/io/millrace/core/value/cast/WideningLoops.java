package io.millrace.core.value.cast;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.util.Optional;

/** The everyday casts, as loops that allocate nothing. */
final class WideningLoops {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private WideningLoops() {}

  /** Empty if there is nothing to do. */
  static Optional<VectorCast> of(Widening widening) {
    return widening.keepsEncoding()
        ? Optional.empty()
        : Optional.of(choose(widening.from(), widening.to()));
  }

  private static VectorCast choose(AtomicType from, AtomicType to) {
    boolean toLongs = to.layout() == Layout.LONG;
    if (to.kind() == TypeKind.DECIMAL) {
      BigInteger factor = BigInteger.TEN.pow(to.scale() - from.scale());
      return toLongs ? overSlots(times(factor.longValueExact())) : toWideDecimals(factor);
    } else if (from.kind() == TypeKind.DATE) {
      return toLongs ? overSlots(daysToMicros(to)) : WideningLoops::daysToNanos;
    } else if (to.kind().isTimestamp()) {
      return WideningLoops::microsToNanos;
    } else if (to.kind() == TypeKind.FLOAT) {
      return overSlots(WideningLoops::integersToFloats);
    }
    return overSlots(
        from.kind() == TypeKind.FLOAT
            ? WideningLoops::floatsToDoubles
            : WideningLoops::integersToDoubles);
  }

  // Each of these loops maps zero to zero, so null rows need no branch.
  private static VectorCast overSlots(SlotLoop loop) {
    return (in, out) -> {
      out.reserve(in.size());
      loop.run(((LongVector) in).slots(), ((LongVector) out).slots(), in.size());
      ((LongVector) out).advance(in.size());
      NestedCasts.copyNulls(in, out);
    };
  }

  private static SlotLoop times(long factor) {
    return (in, out, count) -> {
      for (int i = 0; i < count; i++) {
        out[i] = in[i] * factor;
      }
    };
  }

  private static SlotLoop daysToMicros(AtomicType to) {
    return (in, out, count) -> {
      for (int i = 0; i < count; i++) {
        try {
          out[i] = Math.multiplyExact(in[i], Widening.MICROS_PER_DAY);
        } catch (ArithmeticException e) {
          throw new CastException(LocalDate.ofEpochDay(in[i]).toString(), to, e);
        }
      }
    };
  }

  private static void integersToFloats(long[] in, long[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Encodings.encodeFloat((float) in[i]);
    }
  }

  private static void integersToDoubles(long[] in, long[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Encodings.encodeDouble((double) in[i]);
    }
  }

  private static void floatsToDoubles(long[] in, long[] out, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Encodings.encodeDouble(Encodings.decodeFloat(in[i]));
    }
  }

  /** Multiplies in 128 bits, which the new precision guarantees to be enough. */
  private static VectorCast toWideDecimals(BigInteger factor) {
    long factorHigh = factor.shiftRight(Long.SIZE).longValue();
    long factorLow = factor.longValue();
    return (in, out) -> {
      BytesVector target = (BytesVector) out;
      for (int row = 0; row < in.size(); row++) {
        if (in.isNull(row)) {
          out.appendNull();
          continue;
        }
        long high;
        long low;
        if (in instanceof BytesVector wide) {
          high = (long) LONGS.get(wide.data(), wide.start(row)) ^ Long.MIN_VALUE;
          low = (long) LONGS.get(wide.data(), wide.start(row) + Long.BYTES);
        } else {
          low = ((LongVector) in).get(row);
          high = low >> 63;
        }
        long productHigh = unsignedHigh(low, factorLow) + high * factorLow + low * factorHigh;
        int at = target.appendUnfilled(Encodings.WIDE_DECIMAL_BYTES);
        LONGS.set(target.data(), at, productHigh ^ Long.MIN_VALUE);
        LONGS.set(target.data(), at + Long.BYTES, low * factorLow);
      }
    };
  }

  private static long unsignedHigh(long a, long b) {
    return Math.multiplyHigh(a, b) + ((a >> 63) & b) + ((b >> 63) & a);
  }

  private static void microsToNanos(Vector in, Vector out) {
    for (int row = 0; row < in.size(); row++) {
      long micros = ((LongVector) in).get(row);
      appendNanos(
          out, in.isNull(row), Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
    }
  }

  private static void daysToNanos(Vector in, Vector out) {
    for (int row = 0; row < in.size(); row++) {
      long millis = ((LongVector) in).get(row) * (Widening.MICROS_PER_DAY / 1000);
      appendNanos(out, in.isNull(row), millis, 0);
    }
  }

  private static void appendNanos(Vector out, boolean isNull, long millis, int nanosOfMilli) {
    if (isNull) {
      out.appendNull();
      return;
    }
    BytesVector target = (BytesVector) out;
    int at = target.appendUnfilled(Encodings.NANO_TIMESTAMP_BYTES);
    Encodings.encodeNanoTimestamp(millis, nanosOfMilli, target.data(), at);
  }

  private interface SlotLoop {
    void run(long[] in, long[] out, int count);
  }
}
