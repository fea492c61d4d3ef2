package io.millrace.core.scan.plan;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Finds the live files of a snapshot: the additions that none of its removals cancels. */
public final class LiveFiles {
  private LiveFiles() {}

  public static List<ManifestEntry> all(TableStore table, Snapshot snapshot) {
    List<ManifestEntry> live = new ArrayList<>();
    forEach(table, snapshot, Predicate.always(), live::add);
    return live;
  }

  public static boolean any(
      TableStore table, Snapshot snapshot, java.util.function.Predicate<ManifestEntry> test) {
    AtomicBoolean isFound = new AtomicBoolean();
    forEach(
        table,
        snapshot,
        Predicate.always(),
        entry -> isFound.compareAndSet(false, test.test(entry)));
    return isFound.get();
  }

  public static List<ManifestEntry> inPartitions(
      TableStore table, Snapshot snapshot, Set<BinaryRow> partitions) {
    List<ManifestEntry> live = new ArrayList<>();
    Share all = Share.whole(table.manifests().dataManifests(snapshot));
    forEach(
        table, all, PartitionFilter.among(table.schema(), partitions), BucketFilter.ALL, live::add);
    return live;
  }

  /** The files of these buckets that {@code manifests} add and do not remove. */
  public static List<ManifestEntry> inBuckets(
      TableStore table, List<ManifestFile> manifests, Set<Bucket> buckets) {
    List<ManifestEntry> live = new ArrayList<>();
    forEach(
        table,
        Share.whole(manifests),
        partitionsOf(table.schema(), buckets),
        BucketFilter.ALL,
        entry -> {
          if (buckets.contains(entry.bucket())) {
            live.add(entry);
          }
        });
    return live;
  }

  /** The manifests that may list files of these buckets. */
  public static List<ManifestFile> manifestsOf(
      TableSchema schema, List<ManifestFile> manifests, Set<Bucket> buckets) {
    return manifests.stream().filter(partitionsOf(schema, buckets)::mayMatch).toList();
  }

  /**
   * Streams the live files of the matching partitions, holding only removals and some manifests.
   */
  public static void forEach(
      TableStore table,
      Snapshot snapshot,
      Predicate partitionFilter,
      Consumer<ManifestEntry> live) {
    Share all = Share.whole(table.manifests().dataManifests(snapshot));
    forEach(
        table, all, PartitionFilter.of(table.schema(), partitionFilter), BucketFilter.ALL, live);
  }

  /** Streams the files that {@code manifests} add and do not remove. */
  public static void forEach(
      TableStore table, List<ManifestFile> manifests, Consumer<ManifestEntry> live) {
    PartitionFilter all = PartitionFilter.of(table.schema(), Predicate.always());
    forEach(table, Share.whole(manifests), all, BucketFilter.ALL, live);
  }

  static void forEach(
      TableStore table,
      Share share,
      PartitionFilter partitions,
      BucketFilter buckets,
      Consumer<ManifestEntry> live) {

    ManifestStore store = table.manifests();
    List<ManifestFile> relevant = share.manifests().stream().filter(partitions::mayMatch).toList();
    // A removal need not repeat the bucket count of its addition, so buckets do not filter these.
    Set<ManifestEntry.Identity> removed = new HashSet<>();
    store.read(
        relevant.stream().filter(manifest -> manifest.deletedCount() > 0).toList(),
        (kind, bucket) ->
            kind == ManifestEntry.Kind.DELETE && partitions.matches(bucket.partition()),
        entry -> removed.add(entry.identity()));
    store.read(
        relevant.stream().filter(share::hasAdditionsOf).filter(buckets::mayMatch).toList(),
        (kind, bucket) ->
            kind == ManifestEntry.Kind.ADD
                && share.has(bucket)
                && buckets.mayMatch(bucket)
                && partitions.matches(bucket.partition()),
        entry -> {
          if (removed.isEmpty() || !removed.contains(entry.identity())) {
            live.accept(entry);
          }
        });
  }

  private static PartitionFilter partitionsOf(TableSchema schema, Set<Bucket> buckets) {
    return PartitionFilter.among(
        schema, buckets.stream().map(Bucket::partition).collect(Collectors.toSet()));
  }
}
