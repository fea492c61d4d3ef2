package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.Set;

/**
 * Where a write to a table without buckets looks for small files. The end of a manifest list tells
 * on its own which of its files are live, so the look costs the same in a table of any size.
 *
 * @param skippedBytes the length of the earlier manifests that may hold the same partitions
 */
record RecentManifests(List<ManifestFile> manifests, long skippedBytes) {
  /** Small manifests are merged until they fill one, so the newest files are within two. */
  private static final int FULL_MANIFESTS = 2;

  static RecentManifests of(TableSchema schema, List<ManifestFile> all, Set<Bucket> buckets) {
    List<ManifestFile> relevant = LiveFiles.manifestsOf(schema, all, buckets);
    long budget = FULL_MANIFESTS * schema.options().get(ManifestOptions.TARGET_FILE_SIZE);
    int first = relevant.size();
    while (first > 0 && relevant.get(first - 1).length() <= budget) {
      budget -= relevant.get(--first).length();
    }
    return new RecentManifests(
        relevant.subList(first, relevant.size()),
        relevant.stream().limit(first).mapToLong(ManifestFile::length).sum());
  }

  /**
   * The small files that make a compaction worth it. Its commit does read all the partition's
   * manifests, and this spreads that over as many writes as there are of those.
   */
  long minFiles(Options options) {
    return skippedBytes / options.get(ManifestOptions.TARGET_FILE_SIZE);
  }
}
