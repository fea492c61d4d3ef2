package io.millrace.core.format.parquet.write;

import io.millrace.core.format.file.ByteSink;
import java.util.Arrays;

/** The repetition or definition levels of a page. While all are the highest, they are a count. */
final class Levels {
  private final int highest;
  private int[] levels = new int[0];
  private int size;
  private boolean allHighest = true;

  Levels(int highest) {
    this.highest = highest;
  }

  int size() {
    return size;
  }

  void appendHighest(int count) {
    if (!allHighest) {
      reserve(count);
      Arrays.fill(levels, size, size + count, highest);
    }
    size += count;
  }

  void append(int level) {
    if (highest > 0) {
      reserve(1);
      levels[size] = level;
    }
    size++;
  }

  /** Appends the definition levels of a top-level column. */
  void appendPresence(boolean[] nulls, int from, int to) {
    reserve(to - from);
    for (int row = from; row < to; row++) {
      levels[size + row - from] = nulls[row] ? 0 : 1;
    }
    size += to - from;
  }

  /** Encodes the levels, unless only one is possible, and forgets them. */
  void drainTo(ByteSink out) {
    if (highest > 0) {
      int lengthAt = out.appendUnfilled(Integer.BYTES);
      int width = ByteSink.bitWidth(highest);
      if (allHighest) {
        HybridEncoder.repeated(highest, size, width, out);
      } else {
        HybridEncoder.encode(levels, size, width, out);
      }
      ByteSink.INTS.set(out.array(), lengthAt, out.size() - lengthAt - Integer.BYTES);
    }
    size = 0;
    allHighest = true;
  }

  private void reserve(int count) {
    if (size + count > levels.length) {
      levels = Arrays.copyOf(levels, Math.max(size + count, 2 * levels.length));
    }
    if (allHighest) {
      Arrays.fill(levels, 0, size, highest);
      allHighest = false;
    }
  }
}
