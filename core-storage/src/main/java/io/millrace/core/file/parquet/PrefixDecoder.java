package io.millrace.core.file.parquet;

import static io.millrace.core.file.parquet.FormatException.check;

import io.millrace.core.vector.BytesVector;
import java.util.Arrays;

/**
 * {@code DELTA_BYTE_ARRAY}: how many bytes each value shares with the one before, and then what
 * follows them. The values are not in the page, so the chosen ones are put together in a new array.
 */
final class PrefixDecoder implements ValueDecoder {
  private final byte[] page;
  private final DeltaDecoder prefixDecoder;
  private final DeltaLengthDecoder suffixDecoder;
  private final long[] prefixes = new long[SequentialDecoder.SPAN];
  private final long[] suffixes = new long[SequentialDecoder.SPAN];
  private int position;
  private byte[] value = new byte[0];
  private int valueLength;

  PrefixDecoder(ByteReader in) {
    page = in.data();
    prefixDecoder = DeltaDecoder.takeFrom(in);
    suffixDecoder = new DeltaLengthDecoder(in);
  }

  @Override
  public byte[] decode(int[] rows, int from, int to, int base, long[] out, int at) {
    byte[] chosen = new byte[0];
    int chosenLength = 0;
    int end = rows[to - 1] - base + 1;
    int next = from;
    while (position < end) {
      int count = Math.min(end - position, prefixes.length);
      prefixDecoder.read(prefixes, 0, count);
      suffixDecoder.read(suffixes, 0, count);
      for (int i = 0; i < count; i++) {
        advance((int) prefixes[i], suffixes[i]);
        if (position + i == rows[next] - base) {
          chosen = withRoom(chosen, Math.addExact(chosenLength, valueLength));
          System.arraycopy(value, 0, chosen, chosenLength, valueLength);
          out[at + next - from] = BytesVector.slice(chosenLength, valueLength);
          chosenLength += valueLength;
          next++;
        }
      }
      position += count;
    }
    return chosen;
  }

  private void advance(int prefix, long suffix) {
    check(prefix >= 0 && prefix <= valueLength, "a value shares more than the one before has");
    int suffixLength = BytesVector.sliceLength(suffix);
    valueLength = prefix + suffixLength;
    value = withRoom(value, valueLength);
    System.arraycopy(page, BytesVector.sliceStart(suffix), value, prefix, suffixLength);
  }

  private static byte[] withRoom(byte[] bytes, int length) {
    return length <= bytes.length ? bytes : Arrays.copyOf(bytes, Math.max(length, 2 * length));
  }
}
