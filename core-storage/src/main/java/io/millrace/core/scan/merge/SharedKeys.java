package io.millrace.core.scan.merge;

import java.util.Arrays;
import java.util.List;

/**
 * Settles what becomes of records that have the same key. Where the engine chooses, the loser is
 * marked at once. Where it folds, the records are linked into a list from the newest down.
 */
final class SharedKeys {
  /** The record is its key's only one, or has won so far. */
  static final byte SURVIVES = 0;

  /** The record has lost, or is in a list. */
  static final byte TAKEN = 1;

  private static final byte HEADS_LIST = 2;

  private final MergeRules rules;
  private final RunCursor[] cursors;
  private final boolean folds;
  // Every record that has headed a list in this window.
  private int[] heads = new int[0];
  private int headCount;
  private int nextHead;

  SharedKeys(MergeRules rules, RunCursor[] cursors) {
    this.rules = rules;
    this.cursors = cursors;
    this.folds = rules.folds();
  }

  void startWindow() {
    headCount = 0;
    nextHead = 0;
  }

  /** Takes what stands for one key in two segments, and returns what stands for it in both. */
  int resolve(int left, int right) {
    boolean leftIsNewer = compareAge(left, right) > 0;
    int newer = leftIsNewer ? left : right;
    int older = leftIsNewer ? right : left;
    if (folds) {
      link(newer, older);
      return newer;
    }
    boolean newerWins = rules.newerWins(isRetraction(older), isRetraction(newer));
    mark(newerWins ? older : newer, TAKEN);
    return newerWins ? newer : older;
  }

  /** Whether a run's window loses every key that it shares with the other runs' windows. */
  boolean alwaysLoses(Segment window, List<Segment> others) {
    long age = cursor(window).commonAge;
    boolean loses = rules.newestAlwaysWins() && age >= 0;
    for (int i = 0; loses && i < others.size(); i++) {
      loses = cursor(others.get(i)).commonAge > age;
    }
    return loses;
  }

  /** The fates of a run's window, by its own positions. */
  byte[] fates(Segment window) {
    return cursor(window).fates;
  }

  /** Adds up to {@code limit} of the window's lists that have not been handed out yet. */
  void nextLists(KeyGroups groups, int limit) {
    while (nextHead < headCount && groups.groupCount() < limit) {
      int head = heads[nextHead++];
      if (fate(head) == HEADS_LIST) {
        addGroup(head, groups);
      }
    }
  }

  /** Adds the records of the key that {@code newest} stands for. */
  void addGroup(int newest, KeyGroups groups) {
    if (fate(newest) != HEADS_LIST) {
      groups.add(newest);
    } else {
      mark(newest, TAKEN);
      int lastLevel = lowestCompleteLevel(newest);
      for (int ref = newest; ref != Refs.NULL; ref = olderThan(ref)) {
        if (chunk(ref).file().level() <= lastLevel) {
          groups.add(ref);
        }
      }
    }
    groups.endReversedGroup();
  }

  boolean isRetraction(int ref) {
    return chunk(ref).isRetraction(Refs.row(ref));
  }

  private void link(int newer, int older) {
    if (fate(newer) == SURVIVES) {
      setOlder(newer, Refs.NULL);
      mark(newer, HEADS_LIST);
      if (headCount == heads.length) {
        heads = Arrays.copyOf(heads, Math.max(1024, 2 * headCount));
      }
      heads[headCount++] = newer;
    }
    if (fate(older) == SURVIVES) {
      setOlder(older, Refs.NULL);
    }
    mark(older, TAKEN);
    for (int at = newer, rest = older; rest != Refs.NULL; at = olderThan(at)) {
      int next = olderThan(at);
      if (next == Refs.NULL || compareAge(next, rest) < 0) {
        setOlder(at, rest);
        rest = next;
      }
    }
  }

  private int lowestCompleteLevel(int newest) {
    int lowest = Integer.MAX_VALUE;
    for (int ref = newest; ref != Refs.NULL; ref = olderThan(ref)) {
      Chunk.FileAge file = chunk(ref).file();
      lowest = file.complete() ? Math.min(lowest, file.level()) : lowest;
    }
    return lowest;
  }

  private int compareAge(int left, int right) {
    long leftAge = cursors[Refs.chunk(left)].commonAge;
    long rightAge = cursors[Refs.chunk(right)].commonAge;
    if (leftAge != rightAge && (leftAge | rightAge) >= 0) {
      return Long.compare(leftAge, rightAge);
    }
    return rules.compareAge(chunk(left), Refs.row(left), chunk(right), Refs.row(right));
  }

  private RunCursor cursor(Segment window) {
    return cursors[Refs.chunk(window.refs[window.from])];
  }

  private Chunk chunk(int ref) {
    return cursors[Refs.chunk(ref)].chunk;
  }

  private byte fate(int ref) {
    return cursors[Refs.chunk(ref)].fates[Refs.row(ref)];
  }

  private void mark(int ref, byte fate) {
    cursors[Refs.chunk(ref)].fates[Refs.row(ref)] = fate;
  }

  private int olderThan(int ref) {
    return cursors[Refs.chunk(ref)].older[Refs.row(ref)];
  }

  private void setOlder(int ref, int older) {
    cursors[Refs.chunk(ref)].older[Refs.row(ref)] = older;
  }
}
