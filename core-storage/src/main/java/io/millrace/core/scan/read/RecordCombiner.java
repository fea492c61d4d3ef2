package io.millrace.core.scan.read;

import io.millrace.core.scan.fold.Folder;
import io.millrace.core.scan.merge.KeyGroups;
import io.millrace.core.scan.merge.KeyMerge;
import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Builds new vectors from records of several runs: copies of winners, or folded rows. */
final class RecordCombiner {
  private final MergeSpec spec;
  private final List<FileRun> runs;
  private final KeyMerge merge;
  private final @Nullable Folder folder;
  private final KeyGroups groups = new KeyGroups();
  private final int[] winners;
  private final Vector[] output;
  // By column, then by run.
  private final Vector[][] sources;
  private final boolean[] runIsUsed;

  RecordCombiner(MergeSpec spec, List<FileRun> runs, KeyMerge merge) {
    this.spec = spec;
    this.runs = runs;
    this.merge = merge;
    List<Field> inputs = spec.inputs();
    folder =
        spec.folding() == null ? null : new Folder(spec.folding(), inputs, spec.output().size());
    winners = new int[spec.batchSize()];
    output = Vectors.of(spec.output());
    sources = new Vector[inputs.size()][runs.size()];
    for (int column = 0; column < sources.length; column++) {
      Arrays.fill(sources[column], Vectors.of(inputs.get(column).type()));
    }
    runIsUsed = new boolean[runs.size()];
  }

  /** The next of the rows that the merge's window hands out; nothing when it has no more. */
  Optional<Batch> next() {
    for (Vector column : output) {
      column.clear();
    }
    int count = folder == null ? copyWinners() : fold(folder);
    return count == 0 ? Optional.empty() : Optional.of(Batch.of(output, count));
  }

  private int copyWinners() {
    int count = merge.nextWinners(spec.withRetractions(), winners);
    load(winners, count);
    for (int column = 0; column < output.length; column++) {
      Refs.gather(sources[column], winners, 0, count, output[column]);
    }
    return count;
  }

  private int fold(Folder engine) {
    int count = 0;
    while (count == 0 && merge.nextGroups(groups, spec.batchSize())) {
      load(groups.refs(), groups.recordCount());
      count = engine.fold(groups, sources, merge::kind, spec.withRetractions(), output);
    }
    return count;
  }

  /** Decodes the chunks that hold these records. */
  private void load(int[] refs, int count) {
    Arrays.fill(runIsUsed, false);
    for (int i = 0; i < count; i++) {
      runIsUsed[Refs.chunk(refs[i])] = true;
    }
    for (int run = 0; run < runs.size(); run++) {
      if (runIsUsed[run]) {
        Vector[] columns = runs.get(run).current().orElseThrow().readAll();
        for (int column = 0; column < columns.length; column++) {
          sources[column][run] = columns[column];
        }
      }
    }
  }
}
