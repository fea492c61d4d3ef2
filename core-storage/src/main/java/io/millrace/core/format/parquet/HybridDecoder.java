package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.file.SortedInts;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import java.util.Arrays;

/**
 * Small numbers in runs, each either one repeated number or bit-packed ones: the form of levels and
 * of dictionary ids. A packed number can be addressed, so gaps cost nothing.
 */
final class HybridDecoder {
  // Keeps the bit positions of a run within an int.
  private static final int MAX_RUN_BYTES = 1 << 28;

  private final ByteReader in;
  private final int width;
  private final int mask;

  // The current run holds the numbers [runFirst, runEnd).
  private long runFirst;
  private long runEnd;
  private boolean packed;
  private int packedStart;
  private int repeated;

  HybridDecoder(ByteReader in, int width) {
    check(width <= Integer.SIZE, "a page has numbers of an impossible width");
    this.in = in;
    this.width = width;
    this.mask = (int) ((1L << width) - 1);
  }

  /** Whether the first run alone repeats a number {@code count} times. */
  boolean startsWith(int number, int count) {
    moveTo(0);
    return !packed && repeated == number && runEnd >= count;
  }

  /** Decodes the first {@code count} numbers, which have at most seven bits. */
  void readAll(byte[] out, int count) {
    for (int next = 0; next < count; ) {
      moveTo(next);
      int end = (int) Math.min(runEnd, count);
      if (packed) {
        unpack(out, next, end);
      } else {
        Arrays.fill(out, next, end, (byte) repeated);
      }
      next = end;
    }
  }

  /** Like {@link ValueDecoder#decode}, giving the entry of {@code table} for each number. */
  void lookUp(long[] table, int[] rows, int from, int to, int base, long[] out, int at) {
    int shift = at - from;
    for (int next = from; next < to; ) {
      moveTo(rows[next] - base);
      int end = SortedInts.endBelow(rows, next, to, base + runEnd);
      int runRow = base + (int) runFirst;
      if (!packed) {
        Arrays.fill(out, shift + next, shift + end, table[repeated]);
      } else if (4 * width <= ByteReader.BITS_PER_LOAD && SortedInts.hasNoGaps(rows, next, end)) {
        lookUpSpan(table, rows[next] - runRow, out, shift + next, shift + end);
      } else {
        lookUpEach(table, rows, next, end, runRow, out, shift);
      }
      next = end;
    }
  }

  /** Unpacks the start of the run. */
  private void unpack(byte[] out, int from, int to) {
    byte[] data = in.data();
    int i = from;
    if (width == 1) {
      for (int at = packedStart; i < to - 7; i += 8) {
        // Byte n keeps only bit n, which the addition carries to the top of the byte.
        long spread = ((data[at++] & 0xFF) * 0x0101010101010101L) & 0x8040201008040201L;
        ByteSink.LONGS.set(out, i, ((spread + 0x7F7F7F7F7F7F7F7FL) >>> 7) & 0x0101010101010101L);
      }
    }
    for (; i < to; i++) {
      out[i] = (byte) (ByteReader.bitsAt(data, packedStart, (i - from) * width) & mask);
    }
  }

  /** Looks up neighbours, four from each load. */
  private void lookUpSpan(long[] table, int firstInRun, long[] out, int from, int to) {
    byte[] data = in.data();
    int start = packedStart;
    int bits = width;
    int idMask = mask;
    int bit = firstInRun * bits;
    int i = from;
    for (; i < to - 3; i += 4) {
      long word = ByteReader.bitsAt(data, start, bit);
      bit += 4 * bits;
      out[i] = table[(int) word & idMask];
      word >>>= bits;
      out[i + 1] = table[(int) word & idMask];
      word >>>= bits;
      out[i + 2] = table[(int) word & idMask];
      word >>>= bits;
      out[i + 3] = table[(int) word & idMask];
    }
    for (; i < to; i++) {
      out[i] = table[(int) ByteReader.bitsAt(data, start, bit) & idMask];
      bit += bits;
    }
  }

  private void lookUpEach(
      long[] table, int[] rows, int from, int to, int firstRow, long[] out, int shift) {
    byte[] data = in.data();
    int start = packedStart;
    int bits = width;
    int idMask = mask;
    for (int i = from; i < to; i++) {
      int id = (int) ByteReader.bitsAt(data, start, (rows[i] - firstRow) * bits) & idMask;
      out[shift + i] = table[id];
    }
  }

  private void moveTo(int index) {
    while (runEnd <= index) {
      long header = in.readVarLong();
      check(header >>> Integer.SIZE == 0, "a page has a run of an impossible length");
      long length = header >>> 1;
      runFirst = runEnd;
      packed = (header & 1) != 0;
      if (packed) {
        // Some writers leave the last group of eight unpadded.
        long bytes = Math.min(length * width, in.remaining());
        check(bytes < MAX_RUN_BYTES, "a page has a run of an impossible length");
        packedStart = in.take(bytes);
        runEnd += bytes == length * width ? length * 8 : bytes * 8 / width;
      } else {
        repeated = ByteReader.intAt(in.data(), in.take((width + 7) / 8)) & mask;
        runEnd += length;
      }
    }
  }
}
