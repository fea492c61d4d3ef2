package io.millrace.core.write;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A task that merges some files of one bucket into new ones. */
public record Rewrite(RewriteInput input, Output output)
    implements TaskRunner.Task<List<ManifestEntry>> {
  /** Merges files that a write has just made. */
  public static Rewrite ofNew(TableStore target, List<ManifestEntry> files, Output output) {
    List<Section> sections = Sections.merging(target, files, DeletionVectors.NONE);
    return new Rewrite(RewriteInput.ofNew(target, sections), output);
  }

  @Override
  public List<ManifestEntry> call() {
    return call(UnaryOperator.identity());
  }

  /** Passes each batch of {@link TableSchema#recordFields} through a filter, which may empty it. */
  public List<ManifestEntry> call(UnaryOperator<Batch> filter) {
    TableSchema schema = input.table().schema();
    List<Field> columns =
        output.sequenceNumber() == null
            ? schema.recordFields()
            : SequenceStamp.withLayer(schema, schema.recordFields());
    SequenceStamp stamp = new SequenceStamp(schema, output.sequenceNumber());
    try (RollingWriter writer = new RollingWriter(input.table(), output.level(), output.source())) {
      input.forEach(
          columns,
          output.keepsRetractions(),
          batch -> writer.write(input.bucket(), filter.apply(stamp.on(batch))));
      return writer.finish();
    }
  }

  /**
   * What the new files are.
   *
   * @param sequenceNumber replaces that of every record; null keeps them
   */
  public record Output(
      int level, DataFile.Source source, boolean keepsRetractions, @Nullable Long sequenceNumber)
      implements Serializable {

    /**
     * Uncommitted level-0 files of a key table, whose layers get the sequence numbers from this one
     * up.
     */
    public static Output newRun(long sequenceNumber) {
      return new Output(0, DataFile.Source.APPEND, true, sequenceNumber);
    }

    /** Files with nothing older beneath them, so that retractions have done their work. */
    public static Output fullyCompacted(int level) {
      return new Output(level, DataFile.Source.COMPACT, false, null);
    }
  }
}
