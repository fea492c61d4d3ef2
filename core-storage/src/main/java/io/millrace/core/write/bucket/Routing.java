package io.millrace.core.write.bucket;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.RollingWriter;
import io.millrace.core.write.ScatteringWriter;
import io.millrace.core.write.SequenceStamp;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A task that deals some of a partition's new records out to their buckets.
 *
 * @param sections of data, in key order; of a changelog, one for each file, oldest first
 * @param sequence replaces the number of every record; null keeps them
 * @param indexes all that may have one of the hashes
 * @param allocation for the other hashes
 * @param whole the one file that the sections are, if it is to be kept unless a record must move
 */
record Routing(
    TableStore target,
    List<Section> sections,
    boolean isChangelog,
    @Nullable Long sequence,
    List<IndexEntry> indexes,
    Allocation allocation,
    @Nullable ManifestEntry whole)
    implements TaskRunner.Task<NewFiles> {

  @Override
  public NewFiles call() {
    if (indexes.isEmpty()) {
      return asResult(route(allocation::bucketOf));
    }
    long rows = sections.stream().mapToLong(Section::rowCount).sum();
    HashBuckets known =
        new HashBuckets(
            target, new KeyHasher(target).collect(sections, HashSample.of(0, 1, rows)), indexes);
    return asResult(
        whole != null && known.areAllIn(whole.bucket().number())
            ? List.of(whole)
            : route(hash -> known.bucketOf(hash, allocation)));
  }

  private NewFiles asResult(List<ManifestEntry> files) {
    return isChangelog ? new NewFiles(List.of(), files) : new NewFiles(files, List.of());
  }

  private List<ManifestEntry> route(IntUnaryOperator bucketOfHash) {
    TableSchema schema = target.schema();
    List<Field> columns =
        sequence == null
            ? schema.recordFields()
            : SequenceStamp.withLayer(schema, schema.recordFields());
    KeyHasher hasher = new KeyHasher(target);
    SequenceStamp stamp = new SequenceStamp(schema, sequence);
    Supplier<RollingWriter> files =
        () ->
            isChangelog
                ? RollingWriter.ofChangelog(target)
                : new RollingWriter(target, 0, DataFile.Source.APPEND);
    try (ScatteringWriter writer =
        new ScatteringWriter(columns, sections.get(0).bucket().partition(), files)) {
      Consumer<Batch> copy =
          batch -> {
            int[] buckets = hasher.hashes(batch, columns);
            Arrays.setAll(buckets, row -> bucketOfHash.applyAsInt(buckets[row]));
            writer.write(stamp.on(batch), buckets);
          };
      for (Section section : sections) {
        RewriteInput.ofNew(target, List.of(section)).forEach(columns, true, copy);
        if (isChangelog) {
          writer.endRun();
        }
      }
      return writer.finish();
    }
  }
}
