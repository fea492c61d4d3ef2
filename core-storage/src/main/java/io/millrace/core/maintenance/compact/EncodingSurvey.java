package io.millrace.core.maintenance.compact;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.parquet.ParquetReader;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the Parquet files whose encodings some releases of Paimon misread. No manifest tells, so
 * tasks read the footers.
 */
final class EncodingSurvey {
  private static final long FOOTER_BYTES = 16 << 10;
  private static final int MAX_FILES_PER_TASK = 256;

  private EncodingSurvey() {}

  /** The names of those among the files. */
  static Set<String> unportable(TableStore target, Stream<ManifestEntry> files, TaskRunner runner) {
    String extension = FileFormat.PARQUET.extension();
    List<ManifestEntry> parquet =
        files
            .filter(each -> extension.equalsIgnoreCase(FileFormat.extension(each.file().name())))
            .toList();
    int tasks = Math.max(runner.parallelism(), parquet.size() / MAX_FILES_PER_TASK + 1);
    return runner
        .forBytes(parquet.size() * FOOTER_BYTES)
        .map(
            "Check the encodings of " + target.name(),
            parquet,
            tasks,
            each -> nameIfUnportable(target, each))
        .stream()
        .flatMap(List::stream)
        .collect(Collectors.toSet());
  }

  private static List<String> nameIfUnportable(TableStore target, ManifestEntry entry) {
    Location file = target.paths().dataFile(entry.bucket(), entry.file());
    try (ParquetReader reader =
        ParquetReader.open(target.storage().open(file, entry.file().length()))) {
      return reader.isPortableIn(target.schema()) ? List.of() : List.of(entry.file().name());
    }
  }
}
