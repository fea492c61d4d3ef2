package io.millrace.core.read;

import io.millrace.core.options.ReadOptions;
import io.millrace.core.plan.PlannedFile;
import io.millrace.core.plan.Section;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.types.Field;
import io.millrace.core.types.Value;
import io.millrace.core.vector.BatchReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Decides which rows of which files a section's reader needs, and opens that reader. */
final class SectionReading {
  // Beyond this many, files are closed between their inspection and their turn in the merge.
  private static final int MAX_IDLE_FILES = 32;

  private final ReadSpec spec;
  private final Section section;
  private final ReadMetrics metrics;
  private final List<Field> keyFields;
  private final KeyRanges keyRanges;
  private final List<TableFile> files = new ArrayList<>();
  private @Nullable MergeSpill spill;

  SectionReading(ReadSpec spec, Section section, ReadMetrics metrics) {
    this.spec = spec;
    this.section = section;
    this.metrics = metrics;
    this.keyFields = spec.schema().keyFields();
    this.keyRanges = new KeyRanges(keyFields);
    section.files().forEach(file -> files.add(open(file)));
  }

  /** The section's rows, for a query. */
  BatchReader rows() {
    return releasingOnFailure(
        () -> {
          List<MergeInput> inputs = withinCuts();
          if (needsNoMerge()) {
            MergeInput only = inputs.get(0);
            RoaringBitmap rows = RowFilter.nominate(only.file(), spec.filter(), only.rows());
            metrics.addRowsSkipped(only.rows().getLongCardinality() - rows.getLongCardinality());
            return new FileScan(only.file(), rows, spec.columns(), spec.batchSize());
          }
          return new SurvivorReader(
              fewEnoughRuns(narrow(inputs)), mergeColumns(), metrics, this::release);
        });
  }

  /** The winning record of each key in key order, for a rewrite. */
  BatchReader records(boolean withRetractions) {
    return releasingOnFailure(
        () -> {
          List<MergeInput> inputs = withinCuts();
          return needsNoMerge()
              ? new FileScan(files.get(0), inputs.get(0).rows(), spec.columns(), spec.batchSize())
              : new OrderedReader(
                  fewEnoughRuns(inputs), mergeColumns(), withRetractions, this::release);
        });
  }

  private boolean needsNoMerge() {
    return files.size() == 1 && (keyFields.isEmpty() || !files.get(0).meta().mayHaveRetractions());
  }

  /** Each file with its rows between the section's cuts. */
  private List<MergeInput> withinCuts() {
    ToIntFunction<TableFile> from = rowOf(section.from(), file -> 0);
    ToIntFunction<TableFile> to = rowOf(section.to(), file -> (int) file.meta().rowCount());
    List<MergeInput> inputs = new ArrayList<>();
    for (TableFile file : files) {
      int first = from.applyAsInt(file);
      int end = Math.max(first, to.applyAsInt(file));
      inputs.add(MergeInput.unfiltered(file, RoaringBitmap.bitmapOfRange(first, end)));
      rest(file);
    }
    return inputs;
  }

  private ToIntFunction<TableFile> rowOf(
      Section.@Nullable Cut cut, ToIntFunction<TableFile> uncut) {
    if (cut == null) {
      return uncut;
    }
    String name = cut.file().meta().name();
    if (files.size() == 1 && files.get(0).meta().name().equals(name)) {
      return file -> cut.row();
    }
    List<Value> key;
    try (TableFile pivot = open(cut.file())) {
      key = keyRanges.keyAt(pivot, cut.row());
    }
    return file -> file.meta().name().equals(name) ? cut.row() : keyRanges.firstRowFrom(file, key);
  }

  /**
   * Lets the filter nominate candidates in each file alone. Rows that it rejects can still defeat a
   * candidate, so they stay in the merge wherever a candidate's key may be.
   */
  private List<MergeInput> narrow(List<MergeInput> inputs) {
    if (spec.filter().isAlways() || spill().isNeeded(inputs)) {
      return inputs;
    }
    List<MergeInput> nominated = new ArrayList<>();
    List<Predicate> aroundCandidates = new ArrayList<>();
    for (int i = 0; i < inputs.size(); i++) {
      MergeInput input = inputs.get(i);
      RoaringBitmap candidates =
          section.files().get(i).mayMatch()
              ? RowFilter.nominate(input.file(), spec.filter(), input.rows())
              : new RoaringBitmap();
      nominated.add(new MergeInput(input.file(), input.rows(), candidates));
      aroundCandidates.add(keyRanges.around(input.file(), candidates));
      rest(input.file());
    }
    Predicate keys =
        Predicate.and(List.of(Predicate.or(aroundCandidates), spec.filter().restrictTo(keyFields)));
    List<MergeInput> narrowed = new ArrayList<>();
    for (MergeInput input : nominated) {
      RoaringBitmap rows = input.file().candidates(keys, input.rows());
      metrics.addRowsSkipped(input.rows().getLongCardinality() - rows.getLongCardinality());
      narrowed.add(new MergeInput(input.file(), rows, input.candidates()));
      rest(input.file());
    }
    return narrowed;
  }

  private List<MergeInput> fewEnoughRuns(List<MergeInput> inputs) {
    return spill().reduce(inputs.stream().filter(input -> !input.rows().isEmpty()).toList());
  }

  private MergeSpill spill() {
    if (spill == null) {
      spill =
          new MergeSpill(mergeColumns(), spec.schema().options().get(ReadOptions.MAX_OPEN_RUNS));
    }
    return spill;
  }

  private MergeColumns mergeColumns() {
    return new MergeColumns(keyFields, spec.columns(), spec.batchSize());
  }

  private TableFile open(PlannedFile file) {
    return TableFile.of(spec, section.bucket(), file, metrics);
  }

  private void rest(TableFile file) {
    if (files.size() > MAX_IDLE_FILES) {
      file.close();
    }
  }

  private BatchReader releasingOnFailure(Supplier<BatchReader> opener) {
    try {
      return opener.get();
    } catch (RuntimeException e) {
      release();
      throw e;
    }
  }

  private void release() {
    files.forEach(TableFile::close);
    if (spill != null) {
      spill.close();
    }
  }
}
