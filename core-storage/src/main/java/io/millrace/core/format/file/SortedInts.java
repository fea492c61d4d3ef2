package io.millrace.core.format.file;

import java.util.Arrays;

/** Searches in strictly ascending row numbers. */
public final class SortedInts {
  private SortedInts() {}

  /** The end of the values in {@code [from, to)} that are below a bound, as the first must be. */
  public static int endBelow(int[] values, int from, int to, long bound) {
    int end = (int) Math.min(to, from + bound - values[from]);
    if (values[end - 1] < bound) {
      return end;
    }
    int found = Arrays.binarySearch(values, from, end, (int) bound);
    return found >= 0 ? found : -found - 1;
  }

  public static boolean hasNoGaps(int[] values, int from, int to) {
    return values[to - 1] - values[from] == to - from - 1;
  }
}
