package io.millrace.core.format.arrow;

import io.millrace.core.format.file.BatchCounts;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Counts each batch and buffer of a file once, however many filters and cursors come to it. */
final class BatchTally {
  private final ArrowIndex index;
  private final BatchCounts counts;
  private final BitSet skipped = new BitSet();
  // For each batch that was read, the pieces fetched so far.
  private final Map<Integer, BitSet> fetched = new HashMap<>();

  BatchTally(ArrowIndex index, BatchCounts counts) {
    this.index = index;
    this.counts = counts;
  }

  void ruledOut(int batch) {
    if (!skipped.get(batch) && !fetched.containsKey(batch)) {
      skipped.set(batch);
      counts.add(0, 1, index.file().length(batch));
    }
  }

  void fetched(int batch, int[] pieces) {
    BitSet known = fetched.get(batch);
    if (known == null) {
      known = new BitSet();
      fetched.put(batch, known);
      int length = index.file().length(batch);
      long body = (long) length - index.length(batch, ArrowIndex.MESSAGE);
      counts.add(1, skipped.get(batch) ? -1 : 0, skipped.get(batch) ? body - length : body);
    }
    for (int piece : pieces) {
      if (!known.get(piece)) {
        known.set(piece);
        counts.add(0, 0, -ArrowMessages.align(index.length(batch, piece)));
      }
    }
  }
}
