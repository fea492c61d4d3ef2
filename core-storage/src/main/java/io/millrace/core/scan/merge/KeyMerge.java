package io.millrace.core.scan.merge;

import io.millrace.core.value.RowKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Merges sorted runs by their key columns alone, and decides what becomes of each record.
 *
 * <p>It works in windows. A window ends at the least of the last keys of the runs' current chunks,
 * so it holds every record of its keys and finishes at least one chunk. Records are named by {@link
 * Refs}, with the index of their run for the chunk.
 *
 * <p>An ordered merge hands out every key of a window, through {@link #nextWinners} or {@link
 * #nextGroups}. An unordered one hands out only the groups that need folding, and leaves all other
 * records where they are, for {@link #survivors}.
 */
public final class KeyMerge {
  /** Searching a segment beats probing with all of it once it is so many times the others. */
  private static final int SEARCH_RATIO = 24;

  private final RunCursor[] cursors;
  private final List<RunCursor> live;
  private final boolean ordered;
  private final boolean needsCodes;
  private final SharedKeys sharedKeys;
  private final SegmentMerger merger;
  private final SegmentJoiner joiner;
  private final List<RunCursor> inWindow = new ArrayList<>();
  private final List<Segment> segments = new ArrayList<>();
  private Segment keys = new Segment();
  private int nextKey;

  public KeyMerge(MergeRules rules, List<? extends Run> runs, boolean ordered) {

    this.cursors = new RunCursor[runs.size()];
    Arrays.setAll(cursors, i -> new RunCursor(runs.get(i), i, rules));
    this.live = new ArrayList<>(List.of(cursors));
    this.ordered = ordered;
    this.needsCodes = !rules.isKeyOneNumber();
    this.sharedKeys = new SharedKeys(rules, cursors);
    this.merger = new SegmentMerger(cursors, sharedKeys);
    this.joiner = new SegmentJoiner(sharedKeys);
  }

  /** Replaces the finished chunks and decides the next window; false when all runs have ended. */
  public boolean nextWindow() {
    live.removeIf(cursor -> cursor.isChunkDone() && !cursor.advance());
    if (live.isEmpty()) {
      return false;
    }
    RunCursor bound = Collections.min(live, RunCursor::compareLastKeys);
    inWindow.clear();
    for (RunCursor cursor : live) {
      cursor.openWindow(bound);
      if (cursor.window.size() > 0) {
        inWindow.add(cursor);
      }
    }
    decideWindow();
    return true;
  }

  /** Whether this window decided the last records of a run's chunk. */
  public boolean finishedChunk(int run) {
    return cursors[run].chunk.size() > 0 && cursors[run].isChunkDone();
  }

  /** Lists the rows of a finished chunk that are their key's result, and counts them. */
  public int survivors(int run, boolean withRetractions, int[] rows) {
    Chunk chunk = cursors[run].chunk;
    byte[] fates = cursors[run].fates;
    if (!withRetractions && chunk.kinds() != null) {
      for (int row = 0; row < chunk.size(); row++) {
        fates[row] = chunk.isRetraction(row) ? SharedKeys.TAKEN : fates[row];
      }
    }
    int count = 0;
    for (int row = 0, size = chunk.size(); row < size; row++) {
      rows[count] = row;
      // One if the fate is SURVIVES, which is zero, without a branch to mispredict.
      count += (fates[row] - 1) >>> 31;
    }
    return count;
  }

  /** Lists as many more of the window's winners as fit, in key order, and counts them. */
  public int nextWinners(boolean withRetractions, int[] refs) {
    int count = 0;
    while (nextKey < keys.to && count < refs.length) {
      refs[count] = keys.refs[nextKey++];
      count += withRetractions || !sharedKeys.isRetraction(refs[count]) ? 1 : 0;
    }
    return count;
  }

  /** Replaces {@code groups} by up to {@code limit} more of the window's; false if it has none. */
  public boolean nextGroups(KeyGroups groups, int limit) {
    groups.clear();
    if (ordered) {
      while (nextKey < keys.to && groups.groupCount() < limit) {
        sharedKeys.addGroup(keys.refs[nextKey++], groups);
      }
    } else {
      sharedKeys.nextLists(groups, limit);
    }
    return groups.groupCount() > 0;
  }

  /** The code of a record's {@link RowKind}. */
  public int kind(int ref) {
    return cursors[Refs.chunk(ref)].chunk.kind(Refs.row(ref));
  }

  private void decideWindow() {
    boolean exact = !needsCodes || inWindow.size() == 1 || KeyCodes.assign(inWindow);
    Segment largest = inWindow.get(0).window;
    int size = 0;
    segments.clear();
    for (RunCursor cursor : inWindow) {
      segments.add(cursor.window);
      largest = cursor.window.size() > largest.size() ? cursor.window : largest;
      size += cursor.window.size();
    }
    sharedKeys.startWindow();
    int others = size - largest.size();
    if (exact && !ordered && others > largest.size() / SEARCH_RATIO) {
      segments.remove(largest);
      joiner.join(segments, others, largest);
    } else {
      keys = merger.mergeAll(segments, ordered, exact);
      nextKey = keys.from;
    }
  }
}
