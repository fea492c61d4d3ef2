package io.millrace.core.maintenance.compact;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.deletion.Mask;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.read.KeyJoin;
import io.millrace.core.scan.read.PreviousRecords;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.core.write.ChangelogWriter;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.RollingWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Raises some key ranges of a pick to its output level, after looking up the previous records of
 * their new keys.
 *
 * @param records reads the table's {@link TableSchema#recordFields}, without retractions
 * @param sections of picked files, in key order
 * @param older the files above the output level
 * @param replaced the files whose removal this task reports
 * @param mayMove whether the sections are one file, which only changes level unless previous
 *     records alter its own
 */
record LookupTask(
    TableStore target,
    ReadSpec records,
    List<Section> sections,
    List<PlannedFile> older,
    List<DataFile> replaced,
    Goal goal,
    boolean mayMove)
    implements TaskRunner.Task<Compacted> {

  @Override
  public Compacted call() {
    Bucket bucket = sections.get(0).bucket();
    List<ManifestEntry> entries = new ArrayList<>();
    List<Mask> masks = new ArrayList<>();
    replaced.forEach(file -> entries.add(ManifestEntry.delete(bucket, file)));
    try (RollingWriter data =
            new RollingWriter(target, goal.outputLevel(), DataFile.Source.COMPACT);
        ChangelogWriter changelog = new ChangelogWriter(target)) {
      for (Section section : sections) {
        Section news = part(section, this::isNews);
        PreviousRecords previous = previousOf(news, section);
        if (goal.writesChangelog() && !news.files().isEmpty()) {
          log(news, previous, changelog);
        }
        Section incomplete = part(section, file -> isNews(file) || predatesLookup(file));
        PreviousRecords outside =
            incomplete.equals(news)
                ? previous.above(goal.outputLevel())
                : PreviousRecords.find(records, incomplete, older);
        if (hasVectors()) {
          masks.addAll(outside.asMasks(bucket));
        }
        PreviousRecords merged =
            replacesWhole(incomplete, outside) ? PreviousRecords.NONE : outside;
        if (merged.isEmpty() && mayMove) {
          entries.add(
              ManifestEntry.add(bucket, section.files().get(0).meta().atLevel(goal.outputLevel())));
        } else if (engine() == MergeOptions.Engine.FIRST_ROW && !merged.isEmpty()) {
          writeNewKeys(section, merged, data);
        } else {
          write(section, merged, data);
        }
      }
      // Both are complete before either is handed over, so that a failure leaves neither.
      data.endFile();
      List<ManifestEntry> logged = changelog.finish();
      NewFiles written = new NewFiles(data.finish(), logged);
      entries.addAll(written.data());
      return new Compacted(entries, logged, masks, written.all());
    }
  }

  private static Section part(Section section, java.util.function.Predicate<PlannedFile> wanted) {
    List<PlannedFile> files = section.files().stream().filter(wanted).toList();
    return new Section(section.bucket(), files, section.from(), section.to());
  }

  /**
   * Paimon switches modes without a compaction, and a rollback can undo the one that came first.
   */
  private boolean predatesLookup(PlannedFile file) {
    TableSchema written = target.fileSchema(file.meta().schemaId());
    return hasVectors()
        ? !DeletionVectors.areEnabled(written)
        : !MergeOptions.needsLookup(written.options());
  }

  private boolean isNews(PlannedFile file) {
    return file.meta().level() < goal.previousLevel();
  }

  /** Only a changelog needs those in the pick, which the merge meets anyway. */
  private PreviousRecords previousOf(Section news, Section section) {
    List<PlannedFile> searched = new ArrayList<>(older);
    if (goal.writesChangelog()) {
      section.files().stream().filter(file -> !isNews(file)).forEach(searched::add);
    }
    return PreviousRecords.find(records, news, searched);
  }

  /** Whether the previous records lose whatever they hold, and so need not be read. */
  private boolean replacesWhole(Section news, PreviousRecords previous) {
    Options options = target.schema().options();
    long newestPrevious =
        previous.files().stream()
            .mapToLong(file -> file.meta().keys().maxSequence())
            .max()
            .orElse(-1);
    return engine() == MergeOptions.Engine.DEDUPLICATE
        && options.find(MergeOptions.SEQUENCE_FIELD).isEmpty()
        && news.files().stream()
            .map(PlannedFile::meta)
            .allMatch(
                file ->
                    file.keys().minSequence() > newestPrevious
                        && !(file.mayHaveRetractions() && options.get(MergeOptions.IGNORE_DELETE)));
  }

  private void log(Section news, PreviousRecords previous, ChangelogWriter changelog) {

    boolean onlyNewKeys = engine() == MergeOptions.Engine.FIRST_ROW;
    PreviousRecords merged =
        onlyNewKeys || replacesWhole(news, previous) ? PreviousRecords.NONE : previous;
    KeyJoin.Side before = side(previous.open(records, news.bucket()));
    KeyJoin.Side after = side(merged.openWith(records, news));
    try (KeyJoin join = new KeyJoin(before, after)) {
      while (join.next()) {
        int count = onlyNewKeys ? keepNewKeys(before, after, join.size()) : join.size();
        changelog.write(
            news.bucket(), before.columns(), before.rows(), after.columns(), after.rows(), count);
      }
    }
  }

  private void write(Section section, PreviousRecords merged, RollingWriter data) {
    // Vectors leave no older record of a key that is written here.
    boolean hasOlderRecords = !older.isEmpty() && !hasVectors();
    DeleteRetention retention = goal.retention();
    UnaryOperator<Batch> filter =
        hasOlderRecords || retention == null
            ? UnaryOperator.identity()
            : retention.filter(records.columns());
    ReadSpec spec = records.reading(records.columns(), hasOlderRecords || retention != null);
    try (BatchReader reader = merged.openWith(spec, section)) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        data.write(section.bucket(), filter.apply(batch.get()));
      }
    }
  }

  /** Under first-row, a key stays where it first came to rest. */
  private void writeNewKeys(Section section, PreviousRecords known, RollingWriter data) {
    List<Field> keyFields = target.schema().keyFields();
    KeyJoin.Side before =
        new KeyJoin.Side(
            known.open(records.reading(keyFields, false), section.bucket()), keyFields, keyFields);
    KeyJoin.Side after = side(PreviousRecords.NONE.openWith(records, section));
    Vector[] kept = Vectors.of(target.schema().recordFields());
    try (KeyJoin join = new KeyJoin(before, after)) {
      while (join.next()) {
        int count = keepNewKeys(before, after, join.size());
        for (int column = 0; column < kept.length; column++) {
          kept[column].clear();
          kept[column].appendRows(after.column(column), after.rows(), 0, count);
        }
        if (count > 0) {
          data.write(section.bucket(), Batch.of(kept, count));
        }
      }
    }
  }

  /** Narrows a stretch to the keys that have no previous record, and counts them. */
  private static int keepNewKeys(KeyJoin.Side before, KeyJoin.Side after, int size) {
    int count = 0;
    for (int i = 0; i < size; i++) {
      if (before.rows()[i] == KeyJoin.ABSENT) {
        before.rows()[count] = KeyJoin.ABSENT;
        after.rows()[count++] = after.rows()[i];
      }
    }
    return count;
  }

  private boolean hasVectors() {
    return DeletionVectors.areEnabled(target.schema());
  }

  private MergeOptions.Engine engine() {
    return target.schema().options().get(MergeOptions.ENGINE);
  }

  private KeyJoin.Side side(BatchReader reader) {
    return new KeyJoin.Side(reader, target.schema().recordFields(), target.schema().keyFields());
  }

  /**
   * What all tasks of one pick do.
   *
   * @param previousLevel records below it are news, whose previous records lie on it or above
   * @param retention null if a retraction is spent once its key has no older record
   */
  record Goal(
      int outputLevel,
      int previousLevel,
      boolean writesChangelog,
      @Nullable DeleteRetention retention)
      implements Serializable {}
}
