package io.millrace.core.scan.merge;

import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;

/** Names a record by one int: the chunk that holds it in the high half, its row in the low half. */
public final class Refs {
  public static final int MAX_CHUNKS = Short.MAX_VALUE;
  public static final int MAX_ROWS = 1 << 16;

  /** Stands for no record, or for a null value. */
  public static final int NULL = -1;

  private Refs() {}

  public static int of(int chunk, int row) {
    return chunk << 16 | row;
  }

  public static int chunk(int ref) {
    return ref >>> 16;
  }

  public static int row(int ref) {
    return ref & 0xFFFF;
  }

  /**
   * Appends the records {@code refs[from..to)} of one column, which has a vector for each chunk.
   */
  public static void gather(Vector[] chunks, int[] refs, int from, int to, Vector out) {
    out.reserve(to - from);
    int start = out.size();
    if (out instanceof LongVector longs) {
      long[] slots = longs.slots();
      for (int i = from; i < to; i++) {
        slots[start + i - from] = ((LongVector) chunks[chunk(refs[i])]).get(row(refs[i]));
      }
      longs.advance(to - from);
    } else if (out instanceof BytesVector bytes) {
      for (int i = from; i < to; i++) {
        BytesVector source = (BytesVector) chunks[chunk(refs[i])];
        int row = row(refs[i]);
        bytes.append(source.data(), source.start(row), source.length(row));
      }
    } else {
      for (int i = from; i < to; i++) {
        out.appendRange(chunks[chunk(refs[i])], row(refs[i]), row(refs[i]) + 1);
      }
      return;
    }
    if (to - from < chunks.length || mayHaveNulls(chunks)) {
      for (int i = from; i < to; i++) {
        if (chunks[chunk(refs[i])].isNull(row(refs[i]))) {
          out.markNull(start + i - from);
        }
      }
    }
  }

  /** As {@link #gather}, where a ref may also be {@link #NULL}. */
  public static void gatherOrNull(Vector[] chunks, int[] refs, int count, Vector out) {
    out.reserve(count);
    for (int from = 0, to = 0; from < count; from = ++to) {
      while (to < count && refs[to] != NULL) {
        to++;
      }
      if (to > from) {
        gather(chunks, refs, from, to, out);
      }
      if (to < count) {
        out.appendNull();
      }
    }
  }

  /** Compares two records in one atomic column, in key order with null first. */
  public static int compare(Vector[] chunks, int left, int right) {
    FlatVector leftColumn = (FlatVector) chunks[chunk(left)];
    FlatVector rightColumn = (FlatVector) chunks[chunk(right)];
    int order = Boolean.compare(rightColumn.isNull(row(right)), leftColumn.isNull(row(left)));
    return order != 0 ? order : leftColumn.compare(row(left), rightColumn, row(right));
  }

  private static boolean mayHaveNulls(Vector[] chunks) {
    for (Vector chunk : chunks) {
      if (chunk.mayHaveNulls()) {
        return true;
      }
    }
    return false;
  }
}
