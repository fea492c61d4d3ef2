package io.millrace.core.maintenance.compact;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.store.TableStore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The live files of some buckets in one snapshot, with their deletion vectors. */
record LiveBuckets(Snapshot snapshot, Map<Bucket, List<DataFile>> files, DeletionVectors vectors) {
  /** Reads those buckets from {@code manifests}, which are the snapshot's or the last of them. */
  static LiveBuckets read(
      TableStore table, Snapshot snapshot, List<ManifestFile> manifests, Set<Bucket> buckets) {

    Set<BinaryRow> partitions = buckets.stream().map(Bucket::partition).collect(Collectors.toSet());
    Map<Bucket, List<DataFile>> files =
        ManifestEntry.filesByBucket(LiveFiles.inBuckets(table, manifests, buckets));
    DeletionVectors vectors =
        DeletionVectors.areEnabled(table.schema())
            ? DeletionVectors.of(
                table.manifests(),
                table.paths(),
                snapshot,
                index -> partitions.contains(index.partition()))
            : DeletionVectors.NONE;
    return new LiveBuckets(snapshot, files, vectors);
  }

  Stream<ManifestEntry> entries() {
    return files.keySet().stream()
        .flatMap(bucket -> of(bucket).stream().map(file -> ManifestEntry.add(bucket, file)));
  }

  List<DataFile> of(Bucket bucket) {
    return files.getOrDefault(bucket, List.of());
  }
}
