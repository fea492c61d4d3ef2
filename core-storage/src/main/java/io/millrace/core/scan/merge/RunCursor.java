package io.millrace.core.scan.merge;

import io.millrace.core.value.vector.FlatVector;
import java.util.Arrays;
import java.util.List;

/** A merge's place in one run: the current chunk, and the part of it in the current window. */
final class RunCursor {
  private static final Chunk NO_CHUNK =
      new Chunk(0, List.of(), List.of(), null, null, Chunk.FileAge.NONE);

  final Segment window = new Segment();
  Chunk chunk = NO_CHUNK;
  final FlatVector[] keys;
  // By row: one of the constants of SharedKeys, and the next record in the row's list.
  byte[] fates = new byte[0];
  int[] older = new int[0];
  // The sequence number that alone orders all the chunk's records, or -1.
  long commonAge;

  private final Run run;
  private final int index;
  private final boolean folds;
  private final boolean needsCodes;

  RunCursor(Run run, int index, MergeRules rules) {
    this.run = run;
    this.index = index;
    this.keys = new FlatVector[rules.keyFields().size()];
    this.needsCodes = !rules.isKeyOneNumber();
    this.folds = rules.folds();
  }

  /** Whether the windows so far have covered all of the chunk. */
  boolean isChunkDone() {
    return window.to == chunk.size();
  }

  /** Moves to the next chunk; false at the end of the run. */
  boolean advance() {
    chunk = run.nextChunk().orElse(NO_CHUNK);
    int size = chunk.size();
    window.to = 0;
    if (size == 0) {
      return false;
    }
    boolean sameAge = chunk.sequenceFields().isEmpty() && chunk.sequenceNumbers() == null;
    commonAge = sameAge ? chunk.file().maxSequence() : -1;
    chunk.keys().toArray(keys);
    if (fates.length < size) {
      fates = new byte[size];
      older = new int[folds ? size : 0];
      window.refs = new int[size];
      for (int row = 0; row < size; row++) {
        window.refs[row] = Refs.of(index, row);
      }
      window.keys = new long[needsCodes ? size : 0];
    }
    Arrays.fill(fates, 0, size, SharedKeys.SURVIVES);
    if (!needsCodes) {
      window.keys = keys[0].slots();
    }
    return true;
  }

  int compareLastKeys(RunCursor other) {
    return compare(chunk.size() - 1, other, other.chunk.size() - 1);
  }

  int compare(int row, RunCursor other, int otherRow) {
    int order = 0;
    for (int column = 0; column < keys.length && order == 0; column++) {
      order = keys[column].compare(row, other.keys[column], otherRow);
    }
    return order;
  }

  /** Moves the window on, up to and including the last key of another cursor's chunk. */
  void openWindow(RunCursor bound) {
    int boundRow = bound.chunk.size() - 1;
    int low = window.to;
    int high = chunk.size();
    window.from = low;
    // Among many runs, most have few records in a window, so the search starts near.
    for (int step = 1; step < high - low; step *= 4) {
      if (compare(low + step - 1, bound, boundRow) > 0) {
        high = low + step - 1;
      } else {
        low += step;
      }
    }
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(middle, bound, boundRow) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    // The bound's own chunk always ends here, so the merge ends even if a file is out of order.
    window.to = this == bound ? chunk.size() : low;
  }
}
