package io.millrace.core.scan.merge;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;

/** Merges the segments of one window in pairs, smallest first, by loops over plain arrays. */
final class SegmentMerger {
  private static final int FIRST_STEP = 16;

  private final RunCursor[] cursors;
  private final SharedKeys sharedKeys;

  private final PriorityQueue<Segment> pending =
      new PriorityQueue<>(Comparator.comparingInt(Segment::size));
  private final List<Segment> scratch = new ArrayList<>();
  private final Deque<Segment> free = new ArrayDeque<>();
  private boolean exact;

  SegmentMerger(RunCursor[] cursors, SharedKeys sharedKeys) {
    this.cursors = cursors;
    this.sharedKeys = sharedKeys;
  }

  /**
   * Merges the segments, settling each shared key. Unless {@code ordered}, the last and largest
   * pair is only searched for shared keys, and the result means nothing.
   *
   * @param exactKeys whether equal {@link Segment#keys} mean equal keys
   */
  Segment mergeAll(List<Segment> segments, boolean ordered, boolean exactKeys) {
    exact = exactKeys;
    pending.addAll(segments);
    free.clear();
    free.addAll(scratch);
    while (pending.size() > (ordered ? 1 : 2)) {
      Segment left = pending.remove();
      Segment right = pending.remove();
      if (free.isEmpty()) {
        scratch.add(new Segment());
        free.push(scratch.get(scratch.size() - 1));
      }
      Segment merged = free.pop();
      merge(left, right, merged);
      pending.add(merged);
      recycle(left);
      recycle(right);
    }
    Segment last = pending.remove();
    if (!pending.isEmpty()) {
      intersect(last, pending.remove());
    }
    return last;
  }

  private void recycle(Segment segment) {
    if (scratch.contains(segment)) {
      free.push(segment);
    }
  }

  private void merge(Segment left, Segment right, Segment out) {
    out.reset(left.size() + right.size());
    long[] leftKeys = left.keys;
    long[] rightKeys = right.keys;
    int[] leftRefs = left.refs;
    int[] rightRefs = right.refs;
    long[] outKeys = out.keys;
    int[] outRefs = out.refs;
    int i = left.from;
    int j = right.from;
    int count = 0;
    for (int leftEnd = left.to, rightEnd = right.to; i < leftEnd && j < rightEnd; count++) {
      long leftKey = leftKeys[i];
      long rightKey = rightKeys[j];
      int leftRef = leftRefs[i];
      int rightRef = rightRefs[j];
      if (leftKey == rightKey) {
        int order = compareTied(leftRef, rightRef);
        outKeys[count] = leftKey;
        outRefs[count] =
            order == 0 ? sharedKeys.resolve(leftRef, rightRef) : order < 0 ? leftRef : rightRef;
        i += order <= 0 ? 1 : 0;
        j += order >= 0 ? 1 : 0;
      } else {
        // Which side comes next is a coin toss, so it is computed rather than branched on.
        int takesLeft = maskIfLess(leftKey, rightKey);
        outKeys[count] = rightKey ^ ((leftKey ^ rightKey) & takesLeft);
        outRefs[count] = rightRef ^ ((leftRef ^ rightRef) & takesLeft);
        i -= takesLeft;
        j += 1 + takesLeft;
      }
    }
    Segment rest = i < left.to ? left : right;
    int from = i < left.to ? i : j;
    System.arraycopy(rest.keys, from, outKeys, count, rest.to - from);
    System.arraycopy(rest.refs, from, outRefs, count, rest.to - from);
    out.to = count + rest.to - from;
  }

  /** Resolves the keys that two segments share, looking each of the smaller up in the larger. */
  private void intersect(Segment small, Segment large) {
    long[] largeKeys = large.keys;
    int end = large.to;
    int j = large.from;
    for (int i = small.from; i < small.to && j < end; i++) {
      long key = small.keys[i];
      j = firstAtLeast(largeKeys, j, end, key);
      while (j < end && largeKeys[j] == key) {
        int order = compareTied(small.refs[i], large.refs[j]);
        if (order == 0) {
          sharedKeys.resolve(small.refs[i], large.refs[j++]);
        }
        if (order <= 0) {
          break;
        }
        j++;
      }
    }
  }

  /** Gallops over a long stretch, and then halves the last step without a branch. */
  private static int firstAtLeast(long[] keys, int from, int to, long key) {
    int at = from;
    int step = FIRST_STEP;
    for (; step <= to - at && keys[at + step - 1] < key; step *= 2) {
      at += step;
    }
    for (int half = step / 2; half > 0; half /= 2) {
      if (half <= to - at) {
        at += half & maskIfLess(keys[at + half - 1], key);
      }
    }
    return at;
  }

  /** All ones if {@code left < right}, else zero: the sign of the difference, overflow undone. */
  private static int maskIfLess(long left, long right) {
    long difference = left - right;
    return (int) ((difference ^ ((left ^ right) & (difference ^ left))) >> 63);
  }

  /** Orders two records whose entries in {@link Segment#keys} are equal. */
  private int compareTied(int left, int right) {
    if (exact) {
      return 0;
    }
    return cursors[Refs.chunk(left)].compare(
        Refs.row(left), cursors[Refs.chunk(right)], Refs.row(right));
  }
}
