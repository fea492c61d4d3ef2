package io.millrace.core.write;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A task that merges some files of one bucket into new ones.
 *
 * @param sections in the order in which their records are written
 */
public record Rewrite(
    TableStore target, Map<Long, TableSchema> fileSchemas, List<Section> sections, Output output)
    implements TaskRunner.Task<List<ManifestEntry>> {
  /** Merges whole files, less the rows that {@code vectors} mark. */
  public Rewrite(
      TableStore target,
      Map<Long, TableSchema> fileSchemas,
      Bucket bucket,
      List<List<DataFile>> sections,
      DeletionVectors vectors,
      Output output) {
    this(
        target,
        fileSchemas,
        sections.stream().map(files -> section(target, bucket, files, vectors)).toList(),
        output);
  }

  @Override
  public List<ManifestEntry> call() {
    return call(UnaryOperator.identity());
  }

  /** Passes each batch of {@link TableSchema#recordFields} through a filter, which may empty it. */
  public List<ManifestEntry> call(UnaryOperator<Batch> filter) {
    List<Field> columns = target.schema().recordFields();
    ReadSpec spec = ReadSpec.ofAll(target, fileSchemas, columns, output.keepsRetractions());
    Split split = new Split(sections);
    SequenceStamp stamp = new SequenceStamp(columns, output.sequenceNumber());
    try (BatchReader reader = spec.openOrdered(split);
        RollingWriter writer = new RollingWriter(target, output.level(), output.source())) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        Batch kept = filter.apply(stamp.on(batch.get()));
        if (kept.rowCount() > 0) {
          writer.write(sections.get(0).bucket(), kept);
        }
      }
      return writer.finish();
    }
  }

  /** Whole files that are read together. */
  public static Section section(
      TableStore target, Bucket bucket, List<DataFile> files, DeletionVectors vectors) {
    return Section.whole(
        bucket, files.stream().map(file -> planned(target, bucket, file, vectors)).toList());
  }

  /** A file of which all rows are read that its vector leaves. */
  public static PlannedFile planned(
      TableStore target, Bucket bucket, DataFile file, DeletionVectors vectors) {
    return new PlannedFile(
        target.paths().dataFile(bucket, file), file, true, vectors.find(file).orElse(null));
  }

  /**
   * What the new files are.
   *
   * @param sequenceNumber replaces that of every record; null keeps them
   */
  public record Output(
      int level, DataFile.Source source, boolean keepsRetractions, @Nullable Long sequenceNumber)
      implements Serializable {

    /** Uncommitted level-0 files of a key table, all of whose records get one sequence number. */
    public static Output newRun(long sequenceNumber) {
      return new Output(0, DataFile.Source.APPEND, true, sequenceNumber);
    }

    /** Files with nothing older beneath them, so that retractions have done their work. */
    public static Output fullyCompacted(int level) {
      return new Output(level, DataFile.Source.COMPACT, false, null);
    }
  }
}
