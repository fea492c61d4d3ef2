package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.value.vector.BytesVector;
import java.util.Arrays;

/**
 * {@code DELTA_BYTE_ARRAY}: how many bytes each value shares with the one before, and then what
 * follows them. The values are not in the page, so the chosen ones are put together in a new array.
 */
final class PrefixDecoder implements ValueDecoder {
  private static final int MAX_GUESSED_BYTES = 1 << 20;

  private final byte[] page;
  private final DeltaDecoder prefixDecoder;
  private final DeltaDecoder.Lengths suffixDecoder;
  private final long[] prefixes = new long[SequentialDecoder.SPAN];
  private final long[] suffixes = new long[SequentialDecoder.SPAN];
  private int position;
  private byte[] value = new byte[0];
  private int valueLength;

  PrefixDecoder(ByteReader in) {
    page = in.data();
    prefixDecoder = DeltaDecoder.takeFrom(in);
    suffixDecoder = new DeltaDecoder.Lengths(in);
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
          int needed = Math.addExact(chosenLength, valueLength);
          if (needed > chosen.length) {
            // Guesses that the remaining values are about as long as this one.
            long spare = Math.min(MAX_GUESSED_BYTES, (to - next) * (valueLength + 2L));
            chosen = Arrays.copyOf(chosen, Math.max(needed, needed + needed / 2 + (int) spare));
          }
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
    if (valueLength > value.length) {
      value = Arrays.copyOf(value, Math.max(valueLength, 2 * value.length));
    }
    System.arraycopy(page, BytesVector.sliceStart(suffix), value, prefix, suffixLength);
  }
}
