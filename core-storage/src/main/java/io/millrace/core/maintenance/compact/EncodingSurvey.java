package io.millrace.core.maintenance.compact;

import io.millrace.core.format.FileFormat;
import io.millrace.core.format.parquet.ParquetReader;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the Parquet files whose encodings some releases of Paimon misread. No manifest tells, so
 * tasks read the footers.
 */
record EncodingSurvey(TableStore target, List<ManifestEntry> files)
    implements TaskRunner.Task<List<String>> {
  private static final long FOOTER_BYTES = 16 << 10;
  private static final int MAX_FILES_PER_TASK = 256;

  /** The names of those among the files. */
  static Set<String> unportable(
      String description, TableStore target, Stream<ManifestEntry> files, TaskRunner runner) {
    List<ManifestEntry> parquet = files.filter(EncodingSurvey::isParquet).toList();
    if (parquet.isEmpty()) {
      return Set.of();
    }
    int share = Math.min(MAX_FILES_PER_TASK, parquet.size() / runner.parallelism() + 1);
    List<EncodingSurvey> tasks = new ArrayList<>();
    for (int from = 0; from < parquet.size(); from += share) {
      int to = Math.min(parquet.size(), from + share);
      tasks.add(new EncodingSurvey(target, List.copyOf(parquet.subList(from, to))));
    }
    return runner.forBytes(parquet.size() * FOOTER_BYTES).run(description, tasks).stream()
        .flatMap(List::stream)
        .collect(Collectors.toSet());
  }

  @Override
  public List<String> call() {
    return files.stream()
        .filter(entry -> !isPortable(entry))
        .map(entry -> entry.file().name())
        .toList();
  }

  private boolean isPortable(ManifestEntry entry) {
    Location file = target.paths().dataFile(entry.bucket(), entry.file());
    try (ParquetReader reader =
        ParquetReader.open(target.storage().open(file, entry.file().length()))) {
      return reader.isPortableIn(target.schema());
    }
  }

  private static boolean isParquet(ManifestEntry entry) {
    return FileFormat.PARQUET
        .extension()
        .equalsIgnoreCase(FileFormat.extension(entry.file().name()));
  }
}
