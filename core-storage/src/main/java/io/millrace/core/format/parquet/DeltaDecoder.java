package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.value.vector.BytesVector;

/**
 * {@code DELTA_BINARY_PACKED} integers.
 *
 * <pre>
 * header   values in a block | miniblocks in a block | value count | first value
 * block    least delta | a bit width for each miniblock | miniblocks of deltas above the least
 * </pre>
 *
 * Miniblocks are short, so neighbours of one width are decoded together, as a run.
 */
final class DeltaDecoder extends SequentialDecoder {
  // Keeps the bit positions of a run within an int.
  private static final int MAX_BLOCK_VALUES = 1 << 24;

  private final boolean narrow;
  private final int miniblocks;
  private final int miniblockValues;
  private int valuesAfterRun;
  private long last;

  private long leastDelta;
  private int nextWidthAt;
  private int miniblocksLeft;

  private int width;
  private int runStart;
  private int runBit;
  private int runLeft;

  /** With {@code narrow}, the values have 32 bits and their sums wrap at that width. */
  DeltaDecoder(ByteReader in, boolean narrow) {
    super(in);
    this.narrow = narrow;
    int blockValues = in.readVarInt();
    miniblocks = in.readVarInt();
    check(
        miniblocks > 0
            && blockValues > 0
            && blockValues <= MAX_BLOCK_VALUES
            && blockValues % (8L * miniblocks) == 0,
        "a page has delta blocks of an impossible size");
    miniblockValues = blockValues / miniblocks;
    int count = in.readVarInt();
    last = in.readZigZag();
    // The first value is a run of one zero delta.
    runLeft = Math.min(count, 1);
    valuesAfterRun = count - runLeft;
  }

  /** A decoder of 32-bit values that something else follows, to which {@code in} is moved. */
  static DeltaDecoder takeFrom(ByteReader in) {
    DeltaDecoder decoder = new DeltaDecoder(in.fork(), true);
    DeltaDecoder scout = new DeltaDecoder(in, true);
    while (scout.valuesAfterRun > 0) {
      scout.nextRun();
    }
    return decoder;
  }

  @Override
  void read(long[] out, int at, int count) {
    int end = at + count;
    for (int next = at; next < end; ) {
      if (runLeft == 0) {
        nextRun();
      }
      int length = Math.min(runLeft, end - next);
      if (width == 0) {
        readEvenSteps(out, next, next + length);
      } else if (width <= ByteReader.BITS_PER_LOAD) {
        readPacked(out, next, next + length);
      } else {
        readWide(out, next, next + length);
      }
      runLeft -= length;
      next += length;
    }
    if (narrow) {
      for (int i = at; i < end; i++) {
        out[i] = (int) out[i];
      }
    }
  }

  private void readEvenSteps(long[] out, int from, int to) {
    long value = last;
    long step = leastDelta;
    for (int i = from; i < to; i++) {
      value += step;
      out[i] = value;
    }
    last = value;
  }

  private void readPacked(long[] out, int from, int to) {
    byte[] data = in.data();
    int bits = width;
    long mask = (1L << bits) - 1;
    long least = leastDelta;
    long value = last;
    int bit = runBit;
    int i = from;
    if (4 * bits <= ByteReader.BITS_PER_LOAD) {
      // Sorted keys have small deltas, of which one load holds several.
      for (; i < to - 3; i += 4) {
        long word = ByteReader.bitsAt(data, runStart, bit);
        value += least + (word & mask);
        out[i] = value;
        word >>>= bits;
        value += least + (word & mask);
        out[i + 1] = value;
        word >>>= bits;
        value += least + (word & mask);
        out[i + 2] = value;
        word >>>= bits;
        value += least + (word & mask);
        out[i + 3] = value;
        bit += 4 * bits;
      }
    }
    for (; i < to; i++) {
      value += least + (ByteReader.bitsAt(data, runStart, bit) & mask);
      out[i] = value;
      bit += bits;
    }
    last = value;
    runBit = bit;
  }

  private void readWide(long[] out, int from, int to) {
    byte[] data = in.data();
    long mask = -1L >>> (Long.SIZE - width);
    for (int i = from; i < to; i++) {
      long low = ByteReader.bitsAt(data, runStart, runBit) & 0xFFFF_FFFFL;
      long high = ByteReader.bitsAt(data, runStart, runBit + Integer.SIZE) << Integer.SIZE;
      last += leastDelta + ((high | low) & mask);
      out[i] = last;
      runBit += width;
    }
  }

  private void nextRun() {
    check(valuesAfterRun > 0, "a page has too few values");
    if (miniblocksLeft == 0) {
      leastDelta = in.readZigZag();
      nextWidthAt = in.take(miniblocks);
      miniblocksLeft = miniblocks;
    }
    byte[] data = in.data();
    width = data[nextWidthAt];
    check(width >= 0 && width <= Long.SIZE, "a page has deltas of an impossible width");
    int stored = 0;
    do {
      stored += miniblockValues;
      nextWidthAt++;
      miniblocksLeft--;
    } while (miniblocksLeft > 0 && stored < valuesAfterRun && data[nextWidthAt] == width);
    runLeft = Math.min(stored, valuesAfterRun);
    valuesAfterRun -= runLeft;
    // Some writers leave the last miniblock unpadded.
    int needed = (runLeft * width + 7) / 8;
    runStart = in.take(Math.max(needed, Math.min(stored / 8 * width, in.remaining())));
    runBit = 0;
  }

  /** {@code DELTA_LENGTH_BYTE_ARRAY}: the lengths of all values as deltas, and then their bytes. */
  static final class Lengths extends SequentialDecoder {
    private final DeltaDecoder lengths;

    Lengths(ByteReader in) {
      super(in);
      lengths = DeltaDecoder.takeFrom(in);
    }

    @Override
    void read(long[] out, int at, int count) {
      lengths.read(out, at, count);
      long position = in.position();
      long signs = 0;
      for (int i = at; i < at + count; i++) {
        long length = out[i];
        out[i] = BytesVector.slice((int) position, (int) length);
        position += length;
        signs |= length;
      }
      FormatException.check(signs >= 0, "a value has a negative length");
      in.take(position - in.position());
    }
  }
}
