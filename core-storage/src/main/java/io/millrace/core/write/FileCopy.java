package io.millrace.core.write;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.BatchReader;
import java.util.List;
import java.util.Optional;

/** Writes what is left of one data file, in that file's place. */
public final class FileCopy {
  private FileCopy() {}

  /** The {@code records} have the target's {@link FileTarget#recordFields}. */
  public static List<ManifestEntry> write(
      FileTarget target, ManifestEntry original, BatchReader records) {
    try (RollingWriter writer =
        new RollingWriter(target, original.file().level(), DataFile.Source.COMPACT)) {
      for (Optional<Batch> batch = records.next(); batch.isPresent(); batch = records.next()) {
        if (batch.get().rowCount() > 0) {
          writer.write(original.bucket(), batch.get());
        }
      }
      List<ManifestEntry> files = writer.finish();
      return target.schema().hasPrimaryKey()
          ? files.stream().map(ManifestEntry::withRealMaximum).toList()
          : ManifestEntry.numberedFrom(original.file().keys().minSequence(), files);
    }
  }
}
