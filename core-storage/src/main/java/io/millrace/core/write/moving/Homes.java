package io.millrace.core.write.moving;

import io.millrace.core.value.vector.LongVector;

/** For each key of a {@link KeyList}, the {@link Places} where some files have records of it. */
final class Homes {
  private static final long HAS_ROW = 1;

  private final Places places;
  // Each key's newest hit, counted from 1. A hit has the one before in its high half, then its place and a flag.
  private final int[] newest;
  private final LongVector hits = new LongVector();

  Homes(Places places, int keyCount) {
    this.places = places;
    newest = new int[keyCount];
  }

  /** Without {@code hasRow}, the key's records there end in a retraction. */
  void add(int key, int place, boolean hasRow) {
    hits.append((long) newest[key] << Integer.SIZE | (long) place << 1 | (hasRow ? HAS_ROW : 0));
    newest[key] = hits.size();
  }

  /** Where the key has its row. Paimon can leave it several, of which one in the given partition is preferred. */
  int rowOf(int key, int partition) {
    int found = Places.NOWHERE;
    for (int hit = first(key); hit != 0; hit = next(hit)) {
      if (hasRow(hit) && (found == Places.NOWHERE || places.partitionOf(place(hit)) == partition)) {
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
    return (int) hits.get(hit - 1) >>> 1;
  }

  boolean hasRow(int hit) {
    return (hits.get(hit - 1) & HAS_ROW) != 0;
  }
}
