package io.millrace.core.write.bucket;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.IndexEntry;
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
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves a stretch of a partition's staged records to their buckets.
 *
 * @param sections of data, in key order; of a changelog, one for each file, oldest first
 * @param sequence replaces the number of every record of data; null for a changelog
 */
record Routing(TableStore target, List<Section> sections, @Nullable Long sequence)
    implements Serializable {

  /** As a task of its own, which finds the buckets in indexes that have all the hashes. */
  TaskRunner.Task<NewFiles> by(List<IndexEntry> indexes) {
    return () -> {
      KeyHashes hashes = new KeyHashes(0);
      new KeyHasher(target).collect(sections, HashRange.ALL, KeyHashes.NONE, hashes);
      new HashFiles(target).lookUp(hashes, indexes);
      return route(hashes);
    };
  }

  NewFiles route(KeyHashes hashes) {
    TableSchema schema = target.schema();
    List<Field> columns =
        sequence == null
            ? schema.recordFields()
            : SequenceStamp.withLayer(schema, schema.recordFields());
    KeyHasher hasher = new KeyHasher(target);
    SequenceStamp stamp = new SequenceStamp(schema, sequence);
    Supplier<RollingWriter> files =
        () ->
            sequence == null
                ? RollingWriter.ofChangelog(target)
                : new RollingWriter(target, 0, DataFile.Source.APPEND);
    try (ScatteringWriter writer =
        new ScatteringWriter(columns, sections.get(0).bucket().partition(), files)) {
      Consumer<Batch> copy =
          batch -> {
            int[] buckets = hasher.hashes(batch, columns);
            Arrays.setAll(buckets, row -> hashes.bucketOf(buckets[row]));
            writer.write(stamp.on(batch), buckets);
          };
      for (Section section : sections) {
        RewriteInput.ofNew(target, List.of(section)).forEach(columns, true, copy);
        if (sequence == null) {
          writer.endRun();
        }
      }
      return sequence == null
          ? new NewFiles(List.of(), writer.finish())
          : new NewFiles(writer.finish(), List.of());
    }
  }
}
