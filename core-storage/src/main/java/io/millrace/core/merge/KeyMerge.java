package io.millrace.core.merge;

import io.millrace.core.types.Field;
import io.millrace.core.types.Layout;
import io.millrace.core.vector.FlatVector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Merges sorted runs by their key columns alone, and decides which record of each key wins.
 *
 * <p>It works in windows. A window ends at the least of the last keys of the runs' current chunks,
 * so it holds every record of its keys and finishes at least one chunk. Within a window the runs
 * are merged in pairs, smallest first, by loops over plain arrays. If the caller needs no key
 * order, the last and largest pair is only searched for shared keys, and nothing is copied.
 */
public final class KeyMerge {
  private static final int STEPS_BEFORE_GALLOP = 16;

  private final RunCursor[] cursors;
  private final List<RunCursor> live;
  private final boolean ordered;
  private final boolean prefixed;
  private final PriorityQueue<Segment> pending =
      new PriorityQueue<>(Comparator.comparingInt(Segment::size));
  private final List<Segment> scratch = new ArrayList<>();
  private final Deque<Segment> free = new ArrayDeque<>();
  private Segment winners = new Segment();

  /**
   * Starts before the first window.
   *
   * @param ordered whether {@link #winners} will be asked for
   */
  public KeyMerge(List<Field> keyFields, List<? extends Run> runs, boolean ordered) {
    this.cursors = new RunCursor[runs.size()];
    Arrays.setAll(cursors, i -> new RunCursor(runs.get(i), i, keyFields));
    this.live = new ArrayList<>(List.of(cursors));
    this.ordered = ordered;
    this.prefixed = keyFields.size() > 1 || keyFields.get(0).type().layout() == Layout.BYTES;
  }

  /** Replaces the finished chunks and decides the next window; false when all runs have ended. */
  public boolean nextWindow() {
    live.removeIf(cursor -> cursor.isChunkDone() && !cursor.advance());
    if (live.isEmpty()) {
      return false;
    }
    RunCursor bound = Collections.min(live, RunCursor::compareLastKeys);
    for (RunCursor cursor : live) {
      cursor.openWindow(bound);
      if (cursor.window.size() > 0) {
        pending.add(cursor.window);
      }
    }
    if (prefixed && pending.size() > 1) {
      computePrefixes(bound);
    }
    mergePending();
    return true;
  }

  /** Whether this window decided the last records of a run's chunk. */
  public boolean finishedChunk(int run) {
    return cursors[run].chunk.size() > 0 && cursors[run].isChunkDone();
  }

  /** Lists the rows of a finished chunk that won and are no retractions, and counts them. */
  public int survivors(int run, int[] rows) {
    Chunk chunk = cursors[run].chunk;
    boolean[] superseded = cursors[run].superseded;
    if (chunk.kinds() != null) {
      for (int row = 0; row < chunk.size(); row++) {
        superseded[row] |= chunk.isRetraction(row);
      }
    }
    int count = 0;
    for (int row = 0, size = chunk.size(); row < size; row++) {
      rows[count] = row;
      count += superseded[row] ? 0 : 1;
    }
    return count;
  }

  /** How many keys the window has. Only for an ordered merge. */
  public int keyCount() {
    return winners.size();
  }

  /** Lists the winner of each key of the window, in key order, as {@link Refs} into the runs. */
  public int winners(boolean withRetractions, int[] refs) {
    int count = 0;
    for (int i = winners.from; i < winners.to; i++) {
      int ref = winners.refs[i];
      refs[count] = ref;
      count +=
          withRetractions || !cursors[Refs.chunk(ref)].chunk.isRetraction(Refs.row(ref)) ? 1 : 0;
    }
    return count;
  }

  private void computePrefixes(RunCursor bound) {
    int skip = Integer.MAX_VALUE;
    for (RunCursor cursor : live) {
      skip = cursor.window.size() == 0 ? skip : cursor.commonLength(bound, skip);
    }
    for (RunCursor cursor : live) {
      cursor.computePrefixes(skip);
    }
  }

  private void mergePending() {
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
    winners = pending.remove();
    if (!pending.isEmpty()) {
      intersect(winners, pending.remove());
    }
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
        outRefs[count] = resolve(leftRefs[i++], rightRefs[j++]);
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
          resolve(small.refs[i], large.refs[j++]);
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

  /** Settles two records of one key, and returns the winner. */
  private int resolve(int left, int right) {
    Chunk rightChunk = cursors[Refs.chunk(right)].chunk;
    int order =
        cursors[Refs.chunk(left)].chunk.compareAge(Refs.row(left), rightChunk, Refs.row(right));
    boolean leftWins = order > 0;
    int loser = leftWins ? right : left;
    cursors[Refs.chunk(loser)].superseded[Refs.row(loser)] = true;
    return leftWins ? left : right;
  }
}
