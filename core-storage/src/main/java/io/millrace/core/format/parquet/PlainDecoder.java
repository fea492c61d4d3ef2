package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.file.SortedInts;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.value.vector.BytesVector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.format.Type;

/** Plain values of a fixed width, which are picked straight from the page. */
final class PlainDecoder implements ValueDecoder {
  private final Type type;
  private final int width;
  private final byte[] data;
  private final int start;

  /** A decoder of {@code count} plain values of any type. */
  static ValueDecoder of(SchemaNode leaf, ByteReader in, int count) {
    return leaf.physicalType() == Type.BYTE_ARRAY
        ? new ByteArrays(in)
        : new PlainDecoder(leaf, in, count);
  }

  private PlainDecoder(SchemaNode leaf, ByteReader in, int count) {
    type = leaf.physicalType();
    width = leaf.width();
    check(width > 0 || type == Type.BOOLEAN, "a column of fixed length has none");
    data = in.data();
    start = in.take(type == Type.BOOLEAN ? (count + 7L) / 8 : (long) count * width);
  }

  @Override
  public byte[] decode(int[] rows, int from, int to, int base, long[] out, int at) {
    // Where row 0 would be. This may overflow, and adding a row's offset then undoes that.
    int origin = start - base * width;
    switch (type) {
      case INT64, DOUBLE -> {
        if (SortedInts.hasNoGaps(rows, from, to)) {
          ByteBuffer.wrap(data, origin + rows[from] * width, (to - from) * width)
              .order(ByteOrder.LITTLE_ENDIAN)
              .asLongBuffer()
              .get(out, at, to - from);
        } else {
          pickLongs(data, origin, rows, from, to, out, at - from);
        }
      }
      case INT32, FLOAT -> pickInts(data, origin, rows, from, to, out, at - from);
      case BOOLEAN -> {
        for (int i = from; i < to; i++) {
          int bit = rows[i] - base;
          out[at - from + i] = (long) data[start + (bit >>> 3)] >>> (bit & 7) & 1;
        }
      }
      default -> {
        for (int i = from; i < to; i++) {
          out[at - from + i] = BytesVector.slice(origin + rows[i] * width, width);
        }
      }
    }
    return data;
  }

  private static void pickLongs(
      byte[] data, int origin, int[] rows, int from, int to, long[] out, int shift) {
    for (int i = from; i < to; i++) {
      out[shift + i] = ByteReader.longAt(data, origin + rows[i] * Long.BYTES);
    }
  }

  private static void pickInts(
      byte[] data, int origin, int[] rows, int from, int to, long[] out, int shift) {
    for (int i = from; i < to; i++) {
      out[shift + i] = ByteReader.intAt(data, origin + rows[i] * Integer.BYTES);
    }
  }

  /** Plain byte arrays: each is its length in four bytes, and then its bytes. */
  private static final class ByteArrays extends SequentialDecoder {
    ByteArrays(ByteReader in) {
      super(in);
    }

    @Override
    void read(long[] out, int at, int count) {
      byte[] data = in.data();
      int position = in.position();
      int end = position + in.remaining();
      for (int i = at; i < at + count; i++) {
        int length = ByteReader.intAt(data, position);
        position += Integer.BYTES;
        if (length < 0 || length > end - position) {
          throw new FormatException("a value is longer than its page");
        }
        out[i] = BytesVector.slice(position, length);
        position += length;
      }
      in.take(position - in.position());
    }
  }
}
