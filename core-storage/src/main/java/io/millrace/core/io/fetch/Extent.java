package io.millrace.core.io.fetch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** The bytes {@code [from, to)} of a file. */
record Extent(long from, long to) {
  static final int MAX_REQUEST_BYTES = 32 << 20;

  // About what a connection carries in the time that a request takes to begin.
  private static final int MAX_GAP_BYTES = 1 << 20;
  // Gaps may add this much, or a share of what is wanted, so that pruning still saves bytes.
  private static final int FREE_WASTE_BYTES = 512 << 10;
  private static final int WANTED_BYTES_PER_WASTED_BYTE = 4;

  // Scattered pages would otherwise take many times the requests of reading the whole file.
  private static final int SPAN_BYTES_PER_REQUEST = 16 << 20;
  private static final int MIN_REQUESTS = 2;
  private static final int MAX_SCATTERED_GAP_BYTES = 6 << 20;

  long length() {
    return to - from;
  }

  /**
   * Joins extents across the smallest gaps, and gives them in order and apart.
   *
   * @param spareBytes what wider gaps may add while the extents are many for their span
   */
  static List<Extent> coalesce(List<Extent> wanted, long spareBytes) {
    if (wanted.size() < 2) {
      return wanted;
    }
    List<Extent> apart =
        join(wanted.stream().sorted(Comparator.comparingLong(Extent::from)).toList(), 0, 0);
    long bytes = apart.stream().mapToLong(Extent::length).sum();
    long allowance = Math.max(FREE_WASTE_BYTES, bytes / WANTED_BYTES_PER_WASTED_BYTE);
    long[] gaps = new long[apart.size() - 1];
    Arrays.setAll(gaps, i -> apart.get(i + 1).from - apart.get(i).to);
    Arrays.sort(gaps);
    long widest = 0;
    int ofWidest = 0;
    long span = apart.get(gaps.length).to - apart.get(0).from;
    long few = Math.max(MIN_REQUESTS, span / SPAN_BYTES_PER_REQUEST);
    long wasted = 0;
    for (int i = 0; i < gaps.length; i++) {
      wasted += gaps[i];
      boolean isCheap = gaps[i] <= MAX_GAP_BYTES && wasted <= allowance;
      boolean isScattered = apart.size() - i > few && gaps[i] <= MAX_SCATTERED_GAP_BYTES;
      if (!isCheap && !(isScattered && wasted <= spareBytes)) {
        break;
      }
      ofWidest = gaps[i] == widest ? ofWidest + 1 : 1;
      widest = gaps[i];
    }
    return join(apart, widest, ofWidest);
  }

  /** Equal pieces, none too large for a request. */
  List<Extent> pieces() {
    long count = (length() - 1) / MAX_REQUEST_BYTES + 1;
    List<Extent> pieces = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      pieces.add(new Extent(from + length() * i / count, from + length() * (i + 1) / count));
    }
    return pieces;
  }

  /** Closes all gaps below {@code widest}, and {@code ofWidest} of that width. */
  private static List<Extent> join(List<Extent> sorted, long widest, int ofWidest) {
    List<Extent> joined = new ArrayList<>();
    for (Extent next : sorted) {
      int last = joined.size() - 1;
      long gap = last < 0 ? Long.MAX_VALUE : next.from - joined.get(last).to;
      if (gap <= 0 || gap < widest || (gap == widest && ofWidest-- > 0)) {
        joined.set(last, new Extent(joined.get(last).from, Math.max(joined.get(last).to, next.to)));
      } else {
        joined.add(next);
      }
    }
    return joined;
  }
}
