package io.millrace.core.scan.read;

import io.millrace.core.runtime.HeapShare;
import io.millrace.core.runtime.TaskContext;
import java.util.List;

/** Estimates how many runs a merge can hold open in its task's share of the heap. */
final class OpenRuns {
  // With fewer, a merge would take too many rounds.
  private static final int MIN_RUNS = 16;
  // What a column holds of its file, of decompressed pages and of a batch.
  private static final long BYTES_PER_COLUMN = 400 * 1024;
  // A small file cannot fill those buffers.
  private static final int MAX_EXPANSION = 8;

  private OpenRuns() {}

  static int thatFit(List<MergeInput> inputs, MergeSpec spec) {
    long buffers = BYTES_PER_COLUMN * spec.inputs().size();
    double bytesPerRun =
        inputs.stream()
            .mapToLong(input -> Math.min(buffers, MAX_EXPANSION * input.file().meta().length()))
            .average()
            .orElse((double) buffers);
    long memory = TaskContext.current().memoryFor(HeapShare.MERGE);
    return Math.max(MIN_RUNS, (int) (memory / bytesPerRun));
  }
}
