package io.millrace.core.scan.merge;

import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;

/** Sorts buffered records by key, stably: a radix sort of prefixes, then comparisons among ties. */
public final class KeySorter {
  private static final int MIN_RADIX_ROWS = 128;
  private static final int DIGIT_BITS = 11;
  private static final int DIGITS = 1 << DIGIT_BITS;

  private final FlatVector[] keys;
  private final int[] refs;
  private final int[] spareRefs;
  private final IntBinaryOperator byKey = this::compare;

  /**
   * Prepares to sort parts of {@code refs} in place.
   *
   * @param keys for each chunk, what {@link KeyEncoder} made of its key columns
   */
  public KeySorter(FlatVector[] keys, int[] refs) {
    this.keys = keys;
    this.refs = refs;
    this.spareRefs = new int[refs.length];
  }

  public int[] refs() {
    return refs;
  }

  public void sort(int from, int to) {
    if (isSorted(from, to)) {
      return;
    }
    if (to - from < MIN_RADIX_ROWS) {
      sort(from, to, byKey);
      return;
    }
    long[] prefixes = radixSort(prefixes(from, to), from);
    if (keys[0] instanceof BytesVector) {
      for (int start = 0, end = 1; start < prefixes.length; start = end++) {
        while (end < prefixes.length && prefixes[end] == prefixes[start]) {
          end++;
        }
        sort(from + start, from + end, byKey);
      }
    }
  }

  /** Where the records with the key of {@code refs[start]} end, in a sorted part. */
  public int endOfKey(int start, int to) {
    int end = start + 1;
    while (end < to && compare(refs[start], refs[end]) == 0) {
      end++;
    }
    return end;
  }

  private int compare(int left, int right) {
    return keys[Refs.chunk(left)].compare(Refs.row(left), keys[Refs.chunk(right)], Refs.row(right));
  }

  private boolean isSorted(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      if (compare(refs[i - 1], refs[i]) > 0) {
        return false;
      }
    }
    return true;
  }

  private long[] prefixes(int from, int to) {
    long[] prefixes = new long[to - from];
    if (!(keys[Refs.chunk(refs[from])] instanceof BytesVector first)) {
      for (int i = from; i < to; i++) {
        prefixes[i - from] = keys[Refs.chunk(refs[i])].slots()[Refs.row(refs[i])];
      }
      return prefixes;
    }
    int skip = Integer.MAX_VALUE;
    for (int i = from; i < to && skip > 0; i++) {
      skip =
          KeyPrefixes.commonLength(first, Refs.row(refs[from]), bytes(i), Refs.row(refs[i]), skip);
    }
    for (int i = from; i < to; i++) {
      prefixes[i - from] = KeyPrefixes.prefix(bytes(i), Refs.row(refs[i]), skip);
    }
    return prefixes;
  }

  private BytesVector bytes(int index) {
    return (BytesVector) keys[Refs.chunk(refs[index])];
  }

  /** Sorts the refs from {@code from} on by their prefixes, and returns those in the new order. */
  private long[] radixSort(long[] prefixes, int from) {
    int count = prefixes.length;
    long varying = 0;
    for (long prefix : prefixes) {
      varying |= prefix ^ prefixes[0];
    }
    long[] in = prefixes;
    long[] out = new long[count];
    int[] starts = new int[DIGITS + 1];
    for (int shift = 0; shift < Long.SIZE; shift += DIGIT_BITS) {
      if ((varying >>> shift & (DIGITS - 1)) == 0) {
        continue;
      }
      Arrays.fill(starts, 0);
      for (long prefix : in) {
        starts[digit(prefix, shift) + 1]++;
      }
      for (int digit = 0; digit < DIGITS; digit++) {
        starts[digit + 1] += starts[digit];
      }
      for (int i = 0; i < count; i++) {
        int at = starts[digit(in[i], shift)]++;
        out[at] = in[i];
        spareRefs[from + at] = refs[from + i];
      }
      System.arraycopy(spareRefs, from, refs, from, count);
      long[] sorted = out;
      out = in;
      in = sorted;
    }
    return in;
  }

  private static int digit(long prefix, int shift) {
    return (int) ((prefix ^ Long.MIN_VALUE) >>> shift) & (DIGITS - 1);
  }

  /** A stable merge sort, in any order of the refs. */
  public void sort(int from, int to, IntBinaryOperator order) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    sort(from, middle, order);
    sort(middle, to, order);
    if (order.applyAsInt(refs[middle - 1], refs[middle]) <= 0) {
      return;
    }
    System.arraycopy(refs, from, spareRefs, from, middle - from);
    for (int left = from, right = middle, at = from; left < middle; at++) {
      boolean takeRight = right < to && order.applyAsInt(refs[right], spareRefs[left]) < 0;
      refs[at] = takeRight ? refs[right++] : spareRefs[left++];
    }
  }
}
