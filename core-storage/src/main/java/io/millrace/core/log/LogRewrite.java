package io.millrace.core.log;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.write.RollingWriter;
import java.io.Serializable;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/**
 * Joins neighbouring files of one bucket of a log table, less the rows that {@code vectors} mark.
 * Every row keeps its offset.
 *
 * @param files in the order of their offsets
 */
public record LogRewrite(
    TableStore target, Bucket bucket, List<DataFile> files, DeletionVectors vectors)
    implements Serializable {

  public List<ManifestEntry> call() {
    LogSuccession succession = new LogSuccession(target);
    try (RollingWriter writer = RollingWriter.ofOneFile(target)) {
      for (DataFile file : files) {
        RoaringBitmap deleted =
            vectors
                .find(file)
                .map(vector -> vector.read(target.storage(), file.rowCount()))
                .orElseGet(RoaringBitmap::new);
        succession.add(bucket, file, deleted);
        if (!deleted.isEmpty() || !copy(file, writer)) {
          decode(file, writer);
        }
      }
      return writer.finish(succession::handTo);
    }
  }

  private boolean copy(DataFile file, RollingWriter writer) {
    TableSchema schema = target.schema();
    // The new file's indexes are built from the source by the present names and types.
    if (schema.options().get(CompactionOptions.REWRITE_ALL)
        || !target.fileSchema(file.schemaId()).fields().equals(schema.fields())) {
      return false;
    }
    Location location = target.paths().dataFile(bucket, file);
    try (DataFileReader reader =
        FileFormat.of(location)
            .open(target.storage().open(location, file.length()), schema.options())) {
      // Decoding reports a wrong count as damage.
      return reader.rowCount() == file.rowCount() && writer.copyAll(bucket, reader);
    }
  }

  private void decode(DataFile file, RollingWriter writer) {
    RewriteInput input =
        new RewriteInput(target, List.of(Section.of(target, bucket, List.of(file), vectors)));
    try (BatchReader records = input.open(target.schema().recordFields(), false)) {
      writer.writeAll(bucket, records);
    }
  }
}
