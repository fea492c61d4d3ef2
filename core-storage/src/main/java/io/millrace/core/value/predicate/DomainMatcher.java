package io.millrace.core.value.predicate;

import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.SharedValues;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a vector whose value lies in a domain. */
public final class DomainMatcher {
  // Up to so many passes over a vector cost less than the branches of a search for each row.
  private static final int MAX_RANGES_IN_TURN = 8;
  private static final byte UNTESTED = 0;
  private static final byte OUTSIDE = 1;
  private static final byte INSIDE = 2;

  private final List<Range> ranges;
  private final boolean includesNull;
  // For the LONG layout: each range with both ends included.
  private final long[] firsts;
  private final long[] lasts;
  // What is known of the entries of the last dictionary.
  private @Nullable SharedValues judged;
  private byte[] verdicts = new byte[0];

  public DomainMatcher(Domain domain) {
    ranges = domain.ranges();
    includesNull = domain.includesNull();
    firsts = new long[ranges.size()];
    lasts = new long[ranges.size()];
    for (int i = 0; i < firsts.length; i++) {
      Range range = ranges.get(i);
      firsts[i] = range.low() == null ? Long.MIN_VALUE : range.low().asLong();
      lasts[i] = range.high() == null ? Long.MAX_VALUE : range.high().asLong() - 1;
    }
  }

  /** Sets {@code matches[row]} for every row of the vector. */
  public void match(FlatVector vector, boolean[] matches) {
    int count = vector.size();
    if (vector instanceof BytesVector bytes) {
      matchBytes(bytes, matches);
    } else if (firsts.length <= MAX_RANGES_IN_TURN) {
      Arrays.fill(matches, 0, count, false);
      for (int i = 0; i < firsts.length; i++) {
        addRange(vector.slots(), count, firsts[i], lasts[i], matches);
      }
    } else {
      long[] values = vector.slots();
      for (int row = 0; row < count; row++) {
        int found = Arrays.binarySearch(firsts, values[row]);
        matches[row] = found >= 0 || (found < -1 && values[row] <= lasts[-found - 2]);
      }
    }
    if (vector.mayHaveNulls()) {
      boolean[] nulls = vector.nulls();
      for (int row = 0; row < count; row++) {
        matches[row] = nulls[row] ? includesNull : matches[row];
      }
    }
  }

  // One unsigned comparison tests both ends, so there is no branch on which end failed.
  private static void addRange(long[] values, int count, long first, long last, boolean[] out) {
    long shift = Long.MIN_VALUE - first;
    long limit = last + shift;
    for (int row = 0; row < count; row++) {
      out[row] |= values[row] + shift <= limit;
    }
  }

  private void matchBytes(BytesVector vector, boolean[] matches) {
    int count = vector.size();
    SharedValues shared = vector.shared();
    if (shared == null) {
      for (int row = 0; row < count; row++) {
        matches[row] = contains(vector, row);
      }
      return;
    }
    if (shared != judged) {
      judged = shared;
      verdicts = new byte[shared.places()];
    }
    long[] slices = vector.slots();
    for (int row = 0; row < count; row++) {
      int place = SharedValues.placeOf(slices[row]);
      if (verdicts[place] == UNTESTED) {
        verdicts[place] = contains(vector, row) ? INSIDE : OUTSIDE;
      }
      matches[row] = verdicts[place] == INSIDE;
    }
  }

  private boolean contains(BytesVector vector, int row) {
    int from = 0;
    int to = ranges.size();
    while (from < to) {
      int middle = (from + to) >>> 1;
      Range range = ranges.get(middle);
      if (range.low() != null && vector.compare(row, range.low().asBytes()) < 0) {
        to = middle;
      } else if (range.high() != null && vector.compare(row, range.high().asBytes()) >= 0) {
        from = middle + 1;
      } else {
        return true;
      }
    }
    return false;
  }
}
