package io.millrace.core.tier;

import io.millrace.core.io.Storage;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.TableStore;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which hot files go first: those that the newest snapshot does not use, as they were written, and
 * then its own by their offsets. A changelog has only the first kind.
 */
final class EvictionOrder {
  private static final long NOT_LIVE = Long.MIN_VALUE;

  /** A store may date a file by the start or the end of its upload, and round that. */
  private static final long CLOCK_MARGIN_MILLIS = 2000;

  private EvictionOrder() {}

  static Comparator<Storage.Entry> of(TableStore table, List<HotBucket> buckets) {
    List<Storage.Entry> hot = buckets.stream().flatMap(bucket -> bucket.files().stream()).toList();
    Map<String, Long> offsets =
        !table.schema().hasPrimaryKey()
            ? MissingFiles.retried(() -> lastOffsetsOfLive(table, hot))
            : Map.of();
    return Comparator.<Storage.Entry>comparingLong(
            file -> offsets.getOrDefault(file.name(), NOT_LIVE))
        .thenComparingLong(Storage.Entry::modifiedMillis)
        .thenComparing(Storage.Entry::name);
  }

  /** A manifest that is older than every hot file names none of them, and is not read. */
  private static Map<String, Long> lastOffsetsOfLive(TableStore table, List<Storage.Entry> hot) {
    long oldest = hot.stream().mapToLong(Storage.Entry::modifiedMillis).min().orElse(0);
    TablePaths paths = table.paths();
    ManifestStore store = table.manifests();
    List<ManifestFile> recent =
        table.commitLog().latest().map(store::dataManifests).orElse(List.of()).stream()
            .filter(
                manifest ->
                    table
                        .storage()
                        .status(paths.manifest(manifest.name()))
                        .filter(file -> file.modifiedMillis() < oldest - CLOCK_MARGIN_MILLIS)
                        .isEmpty())
            .toList();
    Set<String> names = hot.stream().map(Storage.Entry::name).collect(Collectors.toSet());
    Map<String, Long> offsets = new HashMap<>();
    LiveFiles.forEach(
        table,
        recent,
        entry -> {
          if (names.contains(entry.file().name())) {
            offsets.put(entry.file().name(), entry.file().keys().maxSequence());
          }
        });
    return offsets;
  }
}
