package io.millrace.core.format.parquet.write;

import io.millrace.core.io.codec.ByteSink;

/** Parquet's mix of repeated and bit-packed runs, for levels and dictionary ids. */
final class HybridEncoder {
  private static final int GROUP = 8;
  // As many as a header of one byte can count.
  private static final int MAX_PACKED_VALUES = 63 * GROUP;
  // A repeated run that replaces fewer packed bits costs more in headers than it saves.
  private static final int MIN_REPEATED_BITS = 32;

  private HybridEncoder() {}

  static void encode(int[] values, int count, int width, ByteSink out) {
    if (width == 0) {
      repeated(0, count, width, out);
      return;
    }
    int minRun = Math.max(GROUP, MIN_REPEATED_BITS / width);
    int unwritten = 0;
    int at = 0;
    // Only the last packed run may be padded, so a repeated run can begin only after whole groups.
    while (at + minRun <= count) {
      int end = endOfRun(values, at, count);
      if (end - at >= minRun) {
        packed(values, unwritten, at, width, out);
        repeated(values[at], end - at, width, out);
        at = end;
        unwritten = end;
      } else {
        at += GROUP;
      }
    }
    packed(values, unwritten, count, width, out);
  }

  static void repeated(int value, int count, int width, ByteSink out) {
    out.putVarint((long) count << 1);
    for (int shift = 0; shift < width; shift += Byte.SIZE) {
      out.write(value >>> shift);
    }
  }

  /** Where the run at {@code from} ends; any shorter than a group counts as one value. */
  private static int endOfRun(int[] values, int from, int count) {
    int value = values[from];
    // Without branches, which values drawn from a few would send either way.
    int differences = 0;
    for (int i = 1; i < GROUP; i++) {
      differences |= values[from + i] ^ value;
    }
    if (differences != 0) {
      return from + 1;
    }
    int end = from + GROUP;
    while (end < count && values[end] == value) {
      end++;
    }
    return end;
  }

  private static void packed(int[] values, int from, int to, int width, ByteSink out) {
    for (int start = from; start < to; start += MAX_PACKED_VALUES) {
      int end = Math.min(to, start + MAX_PACKED_VALUES);
      int groups = (end - start + GROUP - 1) / GROUP;
      out.write(groups << 1 | 1);
      out.pack(values, start, end, width);
    }
  }
}
