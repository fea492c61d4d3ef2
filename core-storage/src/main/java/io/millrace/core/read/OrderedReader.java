package io.millrace.core.read;

import io.millrace.core.merge.KeyMerge;
import io.millrace.core.merge.Refs;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.BatchReader;
import io.millrace.core.vector.Vector;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reads overlapping files for a rewrite: the winning records, gathered into key order. */
final class OrderedReader implements BatchReader {
  private final List<FileRun> runs;
  private final KeyMerge merge;
  private final boolean withRetractions;
  private final Runnable release;
  private final int batchSize;
  private final Vector[] output;
  // By column, then by run.
  private final Vector[][] sources;
  private int[] winners = new int[0];
  private int winnerCount;
  private int nextWinner;

  OrderedReader(
      List<MergeInput> inputs, MergeColumns columns, boolean withRetractions, Runnable release) {
    this.runs = FileRun.of(inputs, columns);
    this.merge = new KeyMerge(columns.keys(), runs, true);
    this.withRetractions = withRetractions;
    this.release = release;
    this.batchSize = columns.batchSize();
    this.output = Vector.of(columns.output());
    this.sources = new Vector[output.length][runs.size()];
    for (int column = 0; column < output.length; column++) {
      Arrays.fill(sources[column], Vector.of(columns.output().get(column).type()));
    }
  }

  @Override
  public Optional<Batch> next() {
    for (Vector column : output) {
      column.clear();
    }
    int count = 0;
    while (count < batchSize && (nextWinner < winnerCount || nextWindow())) {
      int end = Math.min(winnerCount, nextWinner + batchSize - count);
      for (int column = 0; column < output.length; column++) {
        Refs.gather(sources[column], winners, nextWinner, end, output[column]);
      }
      count += end - nextWinner;
      nextWinner = end;
    }
    return count == 0 ? Optional.empty() : Optional.of(Batch.of(output, count));
  }

  @Override
  public void close() {
    release.run();
  }

  private boolean nextWindow() {
    if (!merge.nextWindow()) {
      return false;
    }
    if (winners.length < merge.keyCount()) {
      winners = new int[2 * merge.keyCount()];
    }
    winnerCount = merge.winners(withRetractions, winners);
    nextWinner = 0;
    for (int run = 0; run < runs.size(); run++) {
      Optional<FileChunks> file = runs.get(run).current();
      if (file.isPresent()) {
        Vector[] columns = file.get().readAll();
        for (int column = 0; column < columns.length; column++) {
          sources[column][run] = columns[column];
        }
      }
    }
    return true;
  }
}
