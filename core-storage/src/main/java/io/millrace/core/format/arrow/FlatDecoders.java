package io.millrace.core.format.arrow;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;

/** The decoders of atomic types. */
final class FlatDecoders {
  private FlatDecoders() {}

  /** Fills {@code out} from {@code at} on with the {@code count} values from {@code from} on. */
  private interface Conversion {
    void convert(PlainBuffer in, int from, long[] out, int at, int count);
  }

  static ColumnDecoder of(AtomicType type, int piece) {
    if (ArrowTypes.isNanoTimestamp(type)) {
      return new NanoTimestamps(piece);
    } else if (type.layout() == Layout.BYTES) {
      return type.kind() == TypeKind.DECIMAL ? new WideDecimals(piece) : new Strings(piece);
    }
    Conversion conversion =
        switch (type.kind()) {
          case BOOLEAN -> FlatDecoders::bits;
          case TINYINT -> FlatDecoders::bytes;
          case SMALLINT -> FlatDecoders::shorts;
          case INT, DATE, TIME -> FlatDecoders::ints;
          case FLOAT -> FlatDecoders::floats;
          case DOUBLE -> FlatDecoders::doubles;
          case DECIMAL -> FlatDecoders::decimals;
          default -> FlatDecoders::longs;
        };
    int bits = type.kind() == TypeKind.BOOLEAN ? 1 : ArrowTypes.width(type.kind()) * Byte.SIZE;
    return new Numbers(piece, bits, conversion);
  }

  private static void bits(PlainBuffer in, int from, long[] out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[at + i] = in.bitAt(from + i);
    }
  }

  private static void bytes(PlainBuffer in, int from, long[] out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[at + i] = in.bytes()[in.start() + from + i];
    }
  }

  private static void shorts(PlainBuffer in, int from, long[] out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[at + i] = in.shortAt(from + i);
    }
  }

  private static void ints(PlainBuffer in, int from, long[] out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[at + i] = in.intAt(from + i);
    }
  }

  private static void longs(PlainBuffer in, int from, long[] out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[at + i] = in.longAt(from + i);
    }
  }

  private static void floats(PlainBuffer in, int from, long[] out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[at + i] = Encodings.encodeFloat(Float.intBitsToFloat(in.intAt(from + i)));
    }
  }

  private static void doubles(PlainBuffer in, int from, long[] out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[at + i] = Encodings.encodeDouble(Double.longBitsToDouble(in.longAt(from + i)));
    }
  }

  private static void decimals(PlainBuffer in, int from, long[] out, int at, int count) {
    for (int i = 0; i < count; i++) {
      out[at + i] = in.longAt(2 * (from + i));
    }
  }

  private static final class Numbers extends ColumnDecoder {
    private final PlainBuffer values = new PlainBuffer();
    private final long bits;
    private final Conversion conversion;

    Numbers(int piece, int bits, Conversion conversion) {
      super(piece);
      this.bits = bits;
      this.conversion = conversion;
    }

    @Override
    void loadValues(StoredBatch batch, int count) {
      batch.load(piece + 1, (count * bits + 7) / Byte.SIZE, values);
    }

    @Override
    void appendValues(int from, int to, Vector out) {
      LongVector numbers = (LongVector) out;
      conversion.convert(values, from, numbers.slots(), numbers.size(), to - from);
      numbers.advance(to - from);
    }
  }

  private static final class Strings extends ColumnDecoder {
    private final PlainBuffer offsets = new PlainBuffer();
    private final PlainBuffer values = new PlainBuffer();

    Strings(int piece) {
      super(piece);
    }

    @Override
    void loadValues(StoredBatch batch, int count) {
      batch.load(piece + 2, loadOffsets(batch, piece + 1, count, offsets), values);
    }

    @Override
    void appendValues(int from, int to, Vector out) {
      BytesVector strings = (BytesVector) out;
      long[] slots = strings.slots();
      int shift = strings.size() - from;
      int base = values.start();
      int start = offsets.intAt(from);
      for (int row = from; row < to; row++) {
        int end = offsets.intAt(row + 1);
        slots[row + shift] = BytesVector.slice(base + start, end - start);
        start = end;
      }
      strings.advance(to - from, values.bytes());
    }
  }

  private static final class WideDecimals extends ColumnDecoder {
    private final PlainBuffer values = new PlainBuffer();

    WideDecimals(int piece) {
      super(piece);
    }

    @Override
    void loadValues(StoredBatch batch, int count) {
      batch.load(piece + 1, (long) count * ArrowTypes.DECIMAL_BYTES, values);
    }

    @Override
    void appendValues(int from, int to, Vector out) {
      BytesVector decimals = (BytesVector) out;
      for (int row = from; row < to; row++) {
        int at = decimals.appendUnfilled(Encodings.WIDE_DECIMAL_BYTES);
        ByteSink.LONGS.set(
            decimals.data(), at, Long.reverseBytes(values.longAt(2 * row + 1) ^ Long.MIN_VALUE));
        ByteSink.LONGS.set(
            decimals.data(), at + Long.BYTES, Long.reverseBytes(values.longAt(2 * row)));
      }
    }
  }

  private static final class NanoTimestamps extends ColumnDecoder {
    private final PlainBuffer millis = new PlainBuffer();
    private final PlainBuffer nanos = new PlainBuffer();

    NanoTimestamps(int piece) {
      super(piece);
    }

    // Each of the two members has a validity buffer, which is empty.
    @Override
    void loadValues(StoredBatch batch, int count) {
      batch.load(piece + 2, (long) count * Long.BYTES, millis);
      batch.load(piece + 4, (long) count * Integer.BYTES, nanos);
    }

    @Override
    void appendValues(int from, int to, Vector out) {
      BytesVector times = (BytesVector) out;
      for (int row = from; row < to; row++) {
        int at = times.appendUnfilled(Encodings.NANO_TIMESTAMP_BYTES);
        Encodings.encodeNanoTimestamp(millis.longAt(row), nanos.intAt(row), times.data(), at);
      }
    }
  }
}
