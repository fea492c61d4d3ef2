package io.millrace.core.scan.merge;

/**
 * Records in key order: {@code refs[from..to)}, with their keys or {@link KeyCodes} beside them.
 */
final class Segment {
  long[] keys = new long[0];
  int[] refs = new int[0];
  int from;
  int to;

  int size() {
    return to - from;
  }

  /** Empties the segment and makes room for {@code capacity} records. */
  void reset(int capacity) {
    if (keys.length < capacity) {
      keys = new long[capacity + capacity / 2];
      refs = new int[keys.length];
    }
    from = 0;
    to = 0;
  }
}
