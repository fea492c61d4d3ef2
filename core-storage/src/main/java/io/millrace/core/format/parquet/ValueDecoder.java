package io.millrace.core.format.parquet;

import static io.millrace.core.format.file.FormatException.check;

import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.FormatException;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;

/**
 * Decodes chosen values of one page, moving only forwards. Each value becomes a 64-bit slot: a
 * number or a float's bits, sign-extended, or else a {@link BytesVector#slice slice} of bytes.
 */
interface ValueDecoder {
  /**
   * Writes the values numbered {@code rows[from..to) - base} to {@code out}, from {@code at} on.
   * There is at least one, and they ascend strictly.
   *
   * @return what the slots refer to if they are slices: the page, or an array that never changes
   */
  byte[] decode(int[] rows, int from, int to, int base, long[] out, int at);

  /** A decoder of {@code count} physical values, in any encoding that needs no dictionary. */
  static ValueDecoder of(Encoding encoding, SchemaNode leaf, ByteReader in, int count) {
    Type type = leaf.physicalType();
    return switch (encoding) {
      case PLAIN ->
          type == Type.BYTE_ARRAY ? new PlainBytesDecoder(in) : new PlainDecoder(leaf, in, count);
      case RLE -> {
        requireFit(type == Type.BOOLEAN);
        yield new DictionaryDecoder(new HybridDecoder(in.prefixedPart(), 1), Dictionary.BOOLEANS);
      }
      case DELTA_BINARY_PACKED -> {
        requireFit(type == Type.INT32 || type == Type.INT64);
        yield new DeltaDecoder(in, type == Type.INT32);
      }
      case DELTA_LENGTH_BYTE_ARRAY -> {
        requireFit(type == Type.BYTE_ARRAY);
        yield new DeltaLengthDecoder(in);
      }
      case DELTA_BYTE_ARRAY -> {
        requireFit(type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY);
        yield new PrefixDecoder(in);
      }
      case BYTE_STREAM_SPLIT -> {
        requireFit(leaf.width() > 0);
        yield new PlainDecoder(leaf, joinStreams(in, leaf.width(), count), count);
      }
      default -> throw new FormatException("a page has values in the encoding " + encoding);
    };
  }

  private static void requireFit(boolean fits) {
    check(fits, "a page has an encoding that does not fit its type");
  }

  /** Restores plain values from one stream for each of their bytes. */
  private static ByteReader joinStreams(ByteReader in, int width, int count) {
    check(in.remaining() == (long) width * count, "a page has byte streams of the wrong length");
    byte[] streams = in.data();
    byte[] joined = new byte[in.remaining()];
    for (int stream = 0; stream < width; stream++) {
      int start = in.take(count);
      for (int i = 0; i < count; i++) {
        joined[i * width + stream] = streams[start + i];
      }
    }
    return new ByteReader(joined, 0, joined.length);
  }
}
