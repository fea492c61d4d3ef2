package io.millrace.core.write.moving;

import io.millrace.core.value.vector.LongVector;

/** For each key of a {@link KeyList}, the {@link Places} where some files have records of it. */
final class Homes {
  private static final long HAS_ROW = 1;
  private static final long WAITS = 2;
  private static final int FLAG_BITS = 2;

  private final Places places;
  // Each key's newest hit, counted from 1. A hit has the one before in its high half, then its
  // place and flags.
  private final int[] newest;
  private final LongVector hits = new LongVector();

  Homes(Places places, int keyCount) {
    this.places = places;
    newest = new int[keyCount];
  }

  /**
   * Without {@code hasRow}, the key's records there end in a retraction, which {@code waits} if it
   * will act on the key's next record.
   */
  void add(int key, int place, boolean hasRow, boolean waits) {
    hits.append(
        (long) newest[key] << Integer.SIZE
            | (long) place << FLAG_BITS
            | (hasRow ? HAS_ROW : 0)
            | (waits ? WAITS : 0));
    newest[key] = hits.size();
  }

  /**
   * Where the key has its row, or else a retraction that waits for one. Paimon can leave it
   * several, of which one in the given partition is preferred.
   */
  int homeOf(int key, int partition) {
    int row = find(key, partition, HAS_ROW);
    return row != Places.NOWHERE ? row : find(key, partition, WAITS);
  }

  private int find(int key, int partition, long flag) {
    int found = Places.NOWHERE;
    for (int hit = first(key); hit != 0; hit = next(hit)) {
      if ((hits.get(hit - 1) & flag) != 0
          && (found == Places.NOWHERE || places.partitionOf(place(hit)) == partition)) {
        found = place(hit);
      }
    }
    return found;
  }

  /** Where the key has its row in a partition, or else a retraction. */
  int within(int key, int partition) {
    int found = Places.NOWHERE;
    for (int hit = first(key); hit != 0; hit = next(hit)) {
      if (places.partitionOf(place(hit)) == partition && (found == Places.NOWHERE || hasRow(hit))) {
        found = place(hit);
      }
    }
    return found;
  }

  boolean has(int key, int place) {
    int hit = first(key);
    while (hit != 0 && place(hit) != place) {
      hit = next(hit);
    }
    return hit != 0;
  }

  /** The first of a key's hits; 0 ends them. */
  int first(int key) {
    return newest[key];
  }

  int next(int hit) {
    return (int) (hits.get(hit - 1) >>> Integer.SIZE);
  }

  int place(int hit) {
    return (int) hits.get(hit - 1) >>> FLAG_BITS;
  }

  boolean hasRow(int hit) {
    return (hits.get(hit - 1) & HAS_ROW) != 0;
  }
}
