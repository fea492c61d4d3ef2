package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.options.SplitOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Plans a batch scan from manifests alone. Partitions are chosen exactly; every other condition
 * only rules files out, and must be applied to the rows again.
 *
 * @param table with the columns and options that are read
 * @param lowestLevel files below it are left out, as in a stream's first read
 * @param cuts whether a large section may be shared among splits
 */
public record ScanPlanner(TableStore table, int lowestLevel, boolean cuts) implements Serializable {
  public ScanPlanner(TableStore table) {
    this(table, 0, true);
  }

  /** Plans the scan for {@code parallelism} cores. */
  public ScanPlan plan(Snapshot snapshot, Predicate filter, int parallelism) {
    return plan(
        snapshot, Share.whole(table.manifests().manifestsToScan(snapshot)), filter, parallelism);
  }

  /** Plans in the same way, but on {@code runner} if the options ask for that. */
  public ScanPlan plan(Snapshot snapshot, Predicate filter, int parallelism, TaskRunner runner) {
    return table.options().get(SplitOptions.DEDICATED_GENERATION)
        ? new DistributedPlanner(this, DistributedPlanner.MIN_SHARE_ENTRIES)
            .plan(snapshot, filter, Math.max(1, parallelism), runner)
        : plan(snapshot, filter, parallelism);
  }

  ScanPlan plan(Snapshot snapshot, Share share, Predicate filter, int parallelism) {
    TableSchema schema = table.schema();
    Comparator<BinaryRow> keyOrder = BinaryRow.comparator(schema.keyFields());
    MergeNeeds needs = new MergeNeeds(table);
    List<Section> sections = new ArrayList<>();
    for (BucketPlan bucket : gather(snapshot, share, filter)) {
      sections.addAll(
          schema.hasPrimaryKey() ? bucket.keySections(keyOrder, needs) : bucket.appendSections());
    }
    SplitPacker packer = new SplitPacker(schema, cuts, table.storage().isCostly(table.location()));
    return ScanPlan.of(
        table,
        sections,
        packer.pack(sections, Math.max(1, parallelism)),
        share.manifests(),
        snapshot);
  }

  private List<BucketPlan> gather(Snapshot snapshot, Share share, Predicate filter) {
    TableSchema schema = table.schema();
    TablePaths paths = table.paths();
    FileFilter files = new FileFilter(table, Predicate.and(List.of(share.partitions(), filter)));
    DeletionVectors vectors = files.vectors(snapshot, schema.id());
    Map<BucketId, BucketPlan> buckets = new LinkedHashMap<>();
    LiveFiles.forEach(
        table,
        share,
        files.partitions(),
        BucketFilter.of(table, filter),
        entry -> {
          Bucket bucket = entry.bucket();
          DataFile file = entry.file();
          // Rows in a negative bucket are postponed: no part of the table until they are compacted.
          if (bucket.number() < 0 || file.rowCount() == 0 || file.level() < lowestLevel) {
            return;
          }
          boolean mayMatch = files.mayMatch(entry);
          if (mayMatch || (schema.hasPrimaryKey() && files.keysMayMatch(entry))) {
            buckets
                .computeIfAbsent(
                    new BucketId(bucket.partition(), bucket.number()),
                    id -> new BucketPlan(bucket, paths))
                .add(entry, mayMatch, vectors.find(file).orElse(null));
          }
        });
    Set<Bucket> ruledOut =
        KeyLookup.ruledOut(
            table, snapshot, filter, buckets.values().stream().map(BucketPlan::bucket).toList());
    return buckets.values().stream()
        .filter(plan -> !ruledOut.contains(plan.bucket()))
        .sorted(Comparator.comparing(BucketPlan::bucket, Bucket.order(schema)))
        .toList();
  }

  /** A bucket's files merge with each other, whatever bucket count they were written under. */
  private record BucketId(BinaryRow partition, int number) {}
}
