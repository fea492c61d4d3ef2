package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;

/**
 * Plans a batch scan from manifests alone. Partitions are chosen exactly; every other condition
 * only rules files out, and must be applied to the rows again.
 */
public final class ScanPlanner {
  private final ManifestStore manifests;
  private final TablePaths paths;
  private final TableSchema readSchema;
  private final Scope scope;
  private final boolean isCostly;
  private final LongFunction<TableSchema> schemasById;

  public ScanPlanner(
      Storage storage,
      Location root,
      TableSchema readSchema,
      LongFunction<TableSchema> schemasById) {
    this(storage, root, readSchema, schemasById, Scope.QUERY);
  }

  ScanPlanner(
      Storage storage,
      Location root,
      TableSchema readSchema,
      LongFunction<TableSchema> schemasById,
      Scope scope) {
    this.scope = scope;
    this.isCostly = storage.isCostly(root);
    this.manifests = new ManifestStore(storage, root, readSchema);
    this.paths = new TablePaths(root, readSchema);
    this.readSchema = readSchema;

    this.schemasById = new SchemaCache(schemasById);
  }

  /** Plans the scan for {@code parallelism} cores. */
  public ScanPlan plan(Snapshot snapshot, Predicate filter, int parallelism) {
    return plan(snapshot, Share.whole(manifests.manifestsToScan(snapshot)), filter, parallelism);
  }

  ScanPlan plan(Snapshot snapshot, Share share, Predicate filter, int parallelism) {
    List<ManifestFile> listed = share.manifests();
    Comparator<BinaryRow> keyOrder = BinaryRow.comparator(readSchema.keyFields());
    MergeNeeds needs = new MergeNeeds(readSchema, schemasById);
    List<Section> sections = new ArrayList<>();
    for (BucketPlan bucket : gather(snapshot, share, filter)) {
      sections.addAll(
          readSchema.hasPrimaryKey()
              ? bucket.keySections(keyOrder, needs)
              : bucket.appendSections());
    }
    List<Split> splits =
        new SplitPacker(readSchema.options(), keyOrder, scope.cuts(), isCostly)
            .pack(sections, Math.max(1, parallelism));

    return ScanPlan.of(
        sections,
        splits,
        schemasById,
        listed,
        Objects.requireNonNullElse(snapshot.counts().total(), 0L));
  }

  private Collection<BucketPlan> gather(Snapshot snapshot, Share share, Predicate filter) {
    PartitionFilter partitions =
        PartitionFilter.of(readSchema, Predicate.and(List.of(share.partitions(), filter)));
    // As stored: an old snapshot's vectors hold whatever the option says today.
    DeletionVectors vectors =
        snapshot.manifests().index() != null
                && DeletionVectors.areEnabled(schemasById.apply(readSchema.id()))
            ? DeletionVectors.of(
                manifests, paths, snapshot, entry -> partitions.matches(entry.partition()))
            : DeletionVectors.NONE;
    Map<BinaryRow, FileFilter> fileFilters = new HashMap<>();
    Map<BucketId, BucketPlan> buckets = new LinkedHashMap<>();
    LiveFiles.forEach(
        manifests,
        share.manifests(),
        partitions,
        new BucketFilter.InShare(share, BucketFilter.of(readSchema.id(), schemasById, filter)),
        entry -> {
          Bucket bucket = entry.bucket();
          DataFile file = entry.file();
          // Rows in a negative bucket are postponed: no part of the table until they are compacted.
          if (bucket.number() < 0 || file.rowCount() == 0 || file.level() < scope.lowestLevel()) {
            return;
          }
          FileFilter fileFilter =
              fileFilters.computeIfAbsent(
                  bucket.partition(),
                  partition ->
                      new FileFilter(readSchema, schemasById, partitions.residual(partition)));
          boolean mayMatch = fileFilter.mayMatch(file);
          if (mayMatch || (readSchema.hasPrimaryKey() && fileFilter.keysMayMatch(file))) {
            buckets
                .computeIfAbsent(
                    new BucketId(bucket.partition(), bucket.number()),
                    id -> new BucketPlan(bucket, paths))
                .add(entry, mayMatch, vectors.find(file).orElse(null));
          }
        });
    return buckets.values().stream()
        .sorted(Comparator.comparing(BucketPlan::bucket, Bucket.order(readSchema)))
        .toList();
  }

  /** A bucket's files merge with each other, whatever bucket count they were written under. */
  private record BucketId(BinaryRow partition, int number) {}
}
