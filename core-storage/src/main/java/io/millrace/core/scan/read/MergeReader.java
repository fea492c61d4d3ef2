package io.millrace.core.scan.read;

import io.millrace.core.scan.merge.KeyMerge;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import java.util.List;
import java.util.Optional;

/**
 * Reads overlapping files, window by window.
 *
 * <p>For a query the merge acts as a deletion vector computed on the fly: a batch is the surviving
 * rows of one chunk of one file, decoded straight from its pages, and only folded rows are built
 * anew. For a rewrite, every row is copied into key order.
 */
final class MergeReader implements BatchReader {
  private final MergeSpec spec;
  private final boolean ordered;
  private final List<FileRun> runs;
  private final KeyMerge merge;
  private final RecordCombiner combiner;
  private final ReadMetrics metrics;
  private final Runnable release;
  private final int[] rows;
  private int nextRun;

  MergeReader(
      List<MergeInput> inputs,
      MergeSpec spec,
      boolean ordered,
      ReadMetrics metrics,
      Runnable release) {
    this.spec = spec;
    this.ordered = ordered;
    this.runs = FileRun.of(inputs, spec, ordered);
    if (inputs.stream().anyMatch(input -> input.file().isCostly())) {
      runs.forEach(FileRun::begin);
    }
    this.merge = new KeyMerge(spec.rules(), runs, ordered);
    this.combiner = new RecordCombiner(spec, runs, merge);
    this.metrics = metrics;
    this.release = release;
    this.rows = new int[spec.batchSize()];
  }

  @Override
  public Optional<Batch> next() {
    do {
      // Folding comes first, since returning a chunk's survivors uses the chunk up.
      Optional<Batch> batch = ordered || spec.rules().folds() ? combiner.next() : Optional.empty();
      if (batch.isEmpty() && !ordered) {
        batch = nextSurvivors();
      }
      if (batch.isPresent()) {
        return batch;
      }
      nextRun = 0;
    } while (merge.nextWindow());
    return Optional.empty();
  }

  @Override
  public void close() {
    release.run();
  }

  private Optional<Batch> nextSurvivors() {
    while (nextRun < runs.size()) {
      int run = nextRun++;
      if (merge.finishedChunk(run)) {
        FileChunks file = runs.get(run).current().orElseThrow();
        Batch batch = file.readCandidates(rows, merge.survivors(run, spec.withRetractions(), rows));
        metrics.addRowsSkipped(file.size() - batch.rowCount());
        if (batch.rowCount() > 0) {
          return Optional.of(batch);
        }
      }
    }
    return Optional.empty();
  }
}
