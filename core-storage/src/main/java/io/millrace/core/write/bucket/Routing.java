package io.millrace.core.write.bucket;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.write.NewFiles;
import io.millrace.core.write.ScatteringWriter;
import io.millrace.core.write.SequenceStamp;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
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
      new StagedFiles(target).collect(sections, hash -> hashes.add(hash, KeyHashes.NONE));
      new HashFiles(target).lookUp(hashes, indexes);
      return route(hashes);
    };
  }

  NewFiles route(KeyHashes hashes) {
    BinaryRow partition = sections.get(0).bucket().partition();
    try (ScatteringWriter writer =
        sequence == null
            ? ScatteringWriter.ofChangelog(target, partition)
            : ScatteringWriter.ofData(target, partition)) {
      for (Section section : sections) {
        copy(section, hashes, writer);
        if (sequence == null) {
          writer.endRun();
        }
      }
      return sequence == null
          ? new NewFiles(List.of(), writer.finish())
          : new NewFiles(writer.finish(), List.of());
    }
  }

  private void copy(Section section, KeyHashes hashes, ScatteringWriter writer) {
    StagedFiles files = new StagedFiles(target);
    List<Field> columns = target.schema().recordFields();
    SequenceStamp stamp = new SequenceStamp(columns, sequence);
    try (BatchReader reader = files.open(List.of(section), columns)) {
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        int[] buckets = files.hashes(batch.get(), columns);
        Arrays.setAll(buckets, row -> hashes.bucketOf(buckets[row]));
        writer.write(stamp.on(batch.get()), buckets);
      }
    }
  }
}
