package io.millrace.core.read;

import io.millrace.core.merge.KeyMerge;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.BatchReader;
import java.util.List;
import java.util.Optional;

/**
 * Reads overlapping files for a query. The merge acts as a deletion vector computed on the fly:
 * each batch is the surviving rows of one chunk of one file, decoded straight from its pages.
 */
final class SurvivorReader implements BatchReader {
  private final List<FileRun> runs;
  private final KeyMerge merge;
  private final ReadMetrics metrics;
  private final Runnable release;
  private final int[] rows;
  private int nextRun;

  SurvivorReader(
      List<MergeInput> inputs, MergeColumns columns, ReadMetrics metrics, Runnable release) {
    this.runs = FileRun.of(inputs, columns);
    this.merge = new KeyMerge(columns.keys(), runs, false);
    this.metrics = metrics;
    this.release = release;
    this.rows = new int[columns.batchSize()];
  }

  @Override
  public Optional<Batch> next() {
    do {
      while (nextRun < runs.size()) {
        int run = nextRun++;
        if (merge.finishedChunk(run)) {
          FileChunks file = runs.get(run).current().orElseThrow();
          Batch batch = file.readCandidates(rows, merge.survivors(run, rows));
          metrics.addRowsSkipped(file.size() - batch.rowCount());
          if (batch.rowCount() > 0) {
            return Optional.of(batch);
          }
        }
      }
      nextRun = 0;
    } while (merge.nextWindow());
    return Optional.empty();
  }

  @Override
  public void close() {
    release.run();
  }
}
