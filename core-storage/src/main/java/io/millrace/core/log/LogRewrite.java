package io.millrace.core.log;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.file.DataFileReader;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.write.Rewrite;
import io.millrace.core.write.RollingWriter;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.roaringbitmap.RoaringBitmap;

/**
 * Joins neighbouring files of one bucket of a log table, less the rows that {@code vectors} mark.
 * Every row keeps its offset.
 *
 * @param files in the order of their offsets
 */
public record LogRewrite(
    TableStore target,
    Map<Long, TableSchema> fileSchemas,
    Bucket bucket,
    List<DataFile> files,
    DeletionVectors vectors)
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
        || !Objects.requireNonNull(fileSchemas.get(file.schemaId()))
            .fields()
            .equals(schema.fields())) {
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
    ReadSpec spec = ReadSpec.ofAll(target, fileSchemas, target.schema().recordFields(), false);
    Split split = new Split(List.of(Rewrite.section(target, bucket, List.of(file), vectors)));
    try (BatchReader records = spec.openOrdered(split)) {
      writer.writeAll(bucket, records);
    }
  }
}
