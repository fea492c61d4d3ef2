package io.millrace.core.log;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.write.Rewrite;
import io.millrace.core.write.RollingWriter;
import java.util.List;
import java.util.Map;

/** A task that writes the records of one bucket's uncommitted files again, as they come, in one. */
public record Concatenation(TableStore target, List<ManifestEntry> files, boolean isChangelog)
    implements TaskRunner.Task<List<ManifestEntry>> {
  @Override
  public List<ManifestEntry> call() {
    TableSchema schema = target.schema();
    Bucket bucket = files.get(0).bucket();
    ReadSpec spec =
        ReadSpec.ofAll(target, Map.of(schema.id(), schema), target.schema().recordFields(), true);
    // A section of one file is not merged, so a changelog keeps all records of a key.
    List<Section> sections =
        files.stream()
            .map(
                entry ->
                    Rewrite.section(target, bucket, List.of(entry.file()), DeletionVectors.NONE))
            .toList();
    try (BatchReader reader = spec.openOrdered(new Split(sections));
        RollingWriter writer =
            isChangelog
                ? RollingWriter.ofChangelog(target)
                : new RollingWriter(target, 0, DataFile.Source.APPEND)) {
      writer.writeAll(bucket, reader);
      return writer.finish();
    }
  }
}
