package io.millrace.core.merge;

import io.millrace.core.vector.FlatVector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;

/** Merges the segments of one window in pairs, smallest first, by loops over plain arrays. */
final class SegmentMerger {
  private static final int STEPS_BEFORE_GALLOP = 16;

  private final RunCursor[] cursors;
  private final SharedKeys sharedKeys;
  private final boolean prefixed;
  private final PriorityQueue<Segment> pending =
      new PriorityQueue<>(Comparator.comparingInt(Segment::size));
  private final List<Segment> scratch = new ArrayList<>();
  private final Deque<Segment> free = new ArrayDeque<>();

  SegmentMerger(RunCursor[] cursors, SharedKeys sharedKeys, boolean prefixed) {
    this.cursors = cursors;
    this.sharedKeys = sharedKeys;
    this.prefixed = prefixed;
  }

  void add(Segment segment) {
    pending.add(segment);
  }

  /**
   * Merges the added segments, settling each shared key. Unless {@code ordered}, the last and
   * largest pair is only searched for shared keys, and the result means nothing.
   */
  Segment mergeAll(boolean ordered) {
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
    for (; i < left.to && j < right.to; count++) {
      long leftKey = leftKeys[i];
      long rightKey = rightKeys[j];
      int order =
          leftKey < rightKey ? -1 : leftKey > rightKey ? 1 : compareTied(leftRefs[i], rightRefs[j]);
      if (order < 0) {
        outKeys[count] = leftKey;
        outRefs[count] = leftRefs[i++];
      } else if (order > 0) {
        outKeys[count] = rightKey;
        outRefs[count] = rightRefs[j++];
      } else {
        outKeys[count] = leftKey;
        outRefs[count] = sharedKeys.resolve(leftRefs[i++], rightRefs[j++]);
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

  private static int firstAtLeast(long[] keys, int from, int to, long key) {
    int at = from;
    for (int near = Math.min(to, from + STEPS_BEFORE_GALLOP); at < near; at++) {
      if (keys[at] >= key) {
        return at;
      }
    }
    int step = STEPS_BEFORE_GALLOP;
    for (; at + step < to && keys[at + step] < key; step *= 2) {
      at += step;
    }
    for (int high = Math.min(to, at + step); at < high; ) {
      int middle = (at + high) >>> 1;
      if (keys[middle] < key) {
        at = middle + 1;
      } else {
        high = middle;
      }
    }
    return at;
  }

  /** Orders two records whose entries in {@link Segment#keys} are equal. */
  private int compareTied(int left, int right) {
    if (!prefixed) {
      return 0;
    }
    FlatVector rightKeys = cursors[Refs.chunk(right)].keys;
    return cursors[Refs.chunk(left)].keys.compare(Refs.row(left), rightKeys, Refs.row(right));
  }
}
