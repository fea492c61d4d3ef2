package io.millrace.core.format.hash;

import java.util.Arrays;
import java.util.function.IntPredicate;

/** Sets of hashes, as arrays in ascending order without repeats. */
public final class Hashes {
  private static final int DIGIT_BITS = 11;
  private static final int DIGITS = 1 << DIGIT_BITS;

  // Above this, the second array of a radix sort is more than a task should hold.
  private static final int MAX_RADIX_SORTED = 16 << 20;

  private Hashes() {}

  /** The set of the first {@code count} hashes. It may be the same array, which is reordered. */
  public static int[] of(int[] hashes, int count) {
    int distinct = sort(hashes, count);
    return distinct == hashes.length ? hashes : Arrays.copyOf(hashes, distinct);
  }

  /** Leaves the set of the first {@code count} hashes at the array's start, and gives its size. */
  public static int sort(int[] hashes, int count) {
    int[] sorted = hashes;
    if (count < DIGITS || count > MAX_RADIX_SORTED) {
      Arrays.sort(hashes, 0, count);
    } else {
      sorted = new int[count];
      sortByDigit(hashes, sorted, count, 0);
      sortByDigit(sorted, hashes, count, DIGIT_BITS);
      sortByDigit(hashes, sorted, count, 2 * DIGIT_BITS);
    }
    int distinct = 0;
    for (int i = 0; i < count; i++) {
      if (distinct == 0 || sorted[i] != hashes[distinct - 1]) {
        hashes[distinct++] = sorted[i];
      }
    }
    return distinct;
  }

  /** The hashes whose positions pass a test. */
  public static int[] select(int[] set, IntPredicate position) {
    int[] selected = new int[set.length];
    int count = 0;
    for (int i = 0; i < set.length; i++) {
      if (position.test(i)) {
        selected[count++] = set[i];
      }
    }
    return count == set.length ? selected : Arrays.copyOf(selected, count);
  }

  public static int[] without(int[] set, int[] others) {
    return select(set, i -> Arrays.binarySearch(others, set[i]) < 0);
  }

  /** How many of the hashes are less than {@code bound}. */
  public static int countBelow(int[] set, long bound) {
    if (bound > Integer.MAX_VALUE) {
      return set.length;
    }
    int at = Arrays.binarySearch(set, (int) bound);
    return at < 0 ? ~at : at;
  }

  private static void sortByDigit(int[] from, int[] to, int count, int shift) {
    int[] starts = new int[DIGITS + 1];
    for (int i = 0; i < count; i++) {
      starts[digit(from[i], shift) + 1]++;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (int i = 0; i < count; i++) {
      to[starts[digit(from[i], shift)]++] = from[i];
    }
  }

  private static int digit(int hash, int shift) {
    return ((hash ^ Integer.MIN_VALUE) >>> shift) & (DIGITS - 1);
  }
}
