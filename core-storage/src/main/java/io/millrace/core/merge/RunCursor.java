package io.millrace.core.merge;

import io.millrace.core.vector.BytesVector;
import io.millrace.core.vector.FlatVector;
import io.millrace.core.vector.LongVector;
import io.millrace.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A merge's place in one run: the current chunk, and the part of it in the current window. */
final class RunCursor {
  private static final Chunk NO_CHUNK =
      new Chunk(0, List.of(), List.of(), null, null, Chunk.FileAge.NONE);

  final Segment window = new Segment();
  Chunk chunk = NO_CHUNK;
  FlatVector keys = new LongVector();
  // By row: one of the constants of SharedKeys, and the next record in the row's list.
  byte[] fates = new byte[0];
  int[] older = new int[0];
  // The sequence number that alone orders all the chunk's records, or -1.
  long commonAge;

  private final Run run;
  private final int index;
  private final boolean folds;
  private final KeyEncoder encoder;

  RunCursor(Run run, int index, MergeRules rules) {
    this.run = run;
    this.index = index;
    this.encoder = new KeyEncoder(rules.keyFields());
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
    keys = encoder.encode(chunk.keys().toArray(Vector[]::new), size);
    if (fates.length < size) {
      fates = new byte[size];
      older = new int[folds ? size : 0];
      window.refs = IntStream.range(0, size).map(row -> Refs.of(index, row)).toArray();
      window.keys = new long[keys instanceof BytesVector ? size : 0];
    }
    Arrays.fill(fates, 0, size, SharedKeys.SURVIVES);
    if (keys instanceof LongVector) {
      window.keys = keys.slots();
    }
    return true;
  }

  int compareLastKeys(RunCursor other) {
    return keys.compare(chunk.size() - 1, other.keys, other.chunk.size() - 1);
  }

  /** Moves the window on, up to and including the last key of another cursor's chunk. */
  void openWindow(RunCursor bound) {
    int boundRow = bound.chunk.size() - 1;
    int low = window.to;
    int high = chunk.size();
    window.from = low;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (keys.compare(middle, bound.keys, boundRow) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    // The bound's own chunk always ends here, so the merge ends even if a file is out of order.
    window.to = this == bound ? chunk.size() : low;
  }

  /** How many leading bytes, up to {@code limit}, the window's keys share with the bound. */
  int commonLength(RunCursor bound, int limit) {
    return KeyPrefixes.commonLength(
        (BytesVector) keys, window.from, (BytesVector) bound.keys, bound.chunk.size() - 1, limit);
  }

  void computePrefixes(int skip) {
    for (int row = window.from; row < window.to; row++) {
      window.keys[row] = KeyPrefixes.prefix((BytesVector) keys, row, skip);
    }
  }
}
