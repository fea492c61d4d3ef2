package io.millrace.core.scan.merge;

import java.util.Arrays;

/** For each of some keys, its records from the oldest to the newest, as {@link Refs}. Reusable. */
public final class KeyGroups {
  private int[] refs = new int[256];
  // Group g has the records [starts[g], starts[g + 1]).
  private int[] starts = new int[256];
  private int groupCount;
  private int recordCount;

  public void clear() {
    groupCount = 0;
    recordCount = 0;
  }

  /** Adds a record to the group that is being built. */
  public void add(int ref) {
    if (recordCount == refs.length) {
      refs = Arrays.copyOf(refs, 2 * recordCount);
    }
    refs[recordCount++] = ref;
  }

  /** Completes a group whose records were added oldest first. */
  public void endGroup() {
    if (++groupCount == starts.length) {
      starts = Arrays.copyOf(starts, 2 * groupCount);
    }
    starts[groupCount] = recordCount;
  }

  /** Completes a group whose records were added newest first. */
  void endReversedGroup() {
    for (int low = starts[groupCount], high = recordCount - 1; low < high; low++, high--) {
      int ref = refs[low];
      refs[low] = refs[high];
      refs[high] = ref;
    }
    endGroup();
  }

  public int groupCount() {
    return groupCount;
  }

  public int recordCount() {
    return recordCount;
  }

  public int start(int group) {
    return starts[group];
  }

  public int end(int group) {
    return starts[group + 1];
  }

  /** The records of all groups, back to back. */
  public int[] refs() {
    return refs;
  }
}
