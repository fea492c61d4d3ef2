package io.millrace.core.format.parquet.write;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.vector.FlatVector;
import java.util.Arrays;

/** The encoding DELTA_BINARY_PACKED, in the block shape that every reader expects. */
final class DeltaEncoder {
  static final int MINIBLOCK_VALUES = 32;
  private static final int MINIBLOCKS = 4;
  private static final int BLOCK_VALUES = MINIBLOCKS * MINIBLOCK_VALUES;

  private final PhysicalType type;
  private final long[] deltas = new long[BLOCK_VALUES];

  DeltaEncoder(PhysicalType type) {
    this.type = type;
  }

  /** Encodes at least one value. */
  void encode(FlatVector values, ByteSink out) {
    long[] slots = values.slots();
    int count = values.size();
    out.putVarint(BLOCK_VALUES);
    out.putVarint(MINIBLOCKS);
    out.putVarint(count);
    out.putZigZag(type.integer(slots[0]));
    for (int from = 1; from < count; from += BLOCK_VALUES) {
      block(slots, from, Math.min(BLOCK_VALUES, count - from), out);
    }
  }

  private void block(long[] slots, int from, int count, ByteSink out) {
    // Differences wrap around at the width of the type.
    boolean narrow = type.width() == Integer.BYTES;
    long previous = type.integer(slots[from - 1]);
    long least = Long.MAX_VALUE;
    for (int i = 0; i < count; i++) {
      long value = type.integer(slots[from + i]);
      long delta = narrow ? (int) (value - previous) : value - previous;
      deltas[i] = delta;
      least = Math.min(least, delta);
      previous = value;
    }
    Arrays.fill(deltas, count, BLOCK_VALUES, least);
    out.putZigZag(least);
    int widths = out.appendUnfilled(MINIBLOCKS);
    for (int miniblock = 0; miniblock < MINIBLOCKS; miniblock++) {
      int start = miniblock * MINIBLOCK_VALUES;
      long allBits = 0;
      for (int i = start; i < start + MINIBLOCK_VALUES; i++) {
        deltas[i] -= least;
        allBits |= deltas[i];
      }
      int width = ByteSink.bitWidth(allBits);
      out.array()[widths + miniblock] = (byte) width;
      if (width > 0) {
        out.pack(deltas, start, start + MINIBLOCK_VALUES, width);
      }
    }
  }
}
