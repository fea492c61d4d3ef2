package io.millrace.core.format.parquet;

import io.millrace.core.format.file.SortedInts;
import io.millrace.core.io.codec.ByteReader;

/**
 * An encoding in which each value depends on the one before. Neighbouring rows are decoded as one
 * span and then picked from it, which costs less than a branch for each gap.
 */
abstract class SequentialDecoder implements ValueDecoder {
  /** Few enough values to stay in the fastest cache. */
  static final int SPAN = 1024;

  final ByteReader in;
  private long[] span = new long[0];
  private int position;

  SequentialDecoder(ByteReader in) {
    this.in = in;
  }

  /** Decodes the next values. */
  abstract void read(long[] out, int at, int count);

  /** Passes over the next values. */
  void skip(int count) {
    for (int left = count; left > 0; left -= SPAN) {
      read(span(), 0, Math.min(left, SPAN));
    }
  }

  @Override
  public final byte[] decode(int[] rows, int from, int to, int base, long[] out, int at) {
    int shift = at - from;
    for (int next = from; next < to; ) {
      int first = rows[next];
      skip(first - base - position);
      int end;
      if (SortedInts.hasNoGaps(rows, next, to)) {
        end = to;
        read(out, shift + next, to - next);
      } else {
        end = SortedInts.endBelow(rows, next, to, (long) first + SPAN);
        read(span(), 0, rows[end - 1] - first + 1);
        pick(span, first, rows, next, end, out, shift);
      }
      position = rows[end - 1] - base + 1;
      next = end;
    }
    return in.data();
  }

  private static void pick(
      long[] span, int first, int[] rows, int from, int to, long[] out, int shift) {
    for (int i = from; i < to; i++) {
      out[shift + i] = span[rows[i] - first];
    }
  }

  private long[] span() {
    if (span.length == 0) {
      span = new long[SPAN];
    }
    return span;
  }
}
