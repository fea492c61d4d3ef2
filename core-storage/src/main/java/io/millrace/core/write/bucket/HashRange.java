package io.millrace.core.write.bucket;

import java.io.Serializable;

/** The hashes that, read as unsigned, are at least {@code from} and less than {@code to}. */
record HashRange(long from, long to) implements Serializable {
  static final HashRange ALL = new HashRange(0, 1L << Integer.SIZE);

  /** Which of {@code count} equal parts of all hashes holds this one. */
  static int partOf(int hash, int count) {
    return (int) ((Integer.toUnsignedLong(hash) * count) >>> Integer.SIZE);
  }

  /** The parts {@code [first, end)} of {@code count} equal parts of this range. */
  HashRange parts(int first, int end, int count) {
    return new HashRange(startOf(first, count), startOf(end, count));
  }

  boolean contains(int hash) {
    long value = Integer.toUnsignedLong(hash);
    return value >= from && value < to;
  }

  private long startOf(int part, int count) {
    return from + ((to - from) * part + count - 1) / count;
  }

  /** About how many of so many hashes fall in this range. */
  long shareOf(long hashCount) {
    return Math.round((double) hashCount * (to - from) / ALL.to);
  }
}
