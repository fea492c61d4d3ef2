package io.millrace.core.scan.plan;

import io.millrace.core.io.Storage;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;

/**
 * Plans a scan as {@link ScanPlanner} does, but has tasks read the manifests and make the splits.
 * The caller reads only the manifest lists, and gets the splits back packed.
 */
public record DistributedPlanner(
    Storage storage, Location root, TableSchema readSchema, Schemas schemasById, Scope scope)
    implements Serializable {
  /** Fewer entries are not worth a task; more would take much of an executor's memory. */
  private static final long MIN_SHARE_ENTRIES = 20_000;

  private static final long MAX_SHARE_ENTRIES = 150_000;

  public DistributedPlanner(
      Storage storage, Location root, TableSchema readSchema, Schemas schemasById) {
    this(storage, root, readSchema, schemasById, Scope.QUERY);
  }

  /** Plans the scan for {@code parallelism} cores. */
  public ScanPlan plan(Snapshot snapshot, Predicate filter, int parallelism, TaskRunner runner) {
    return plan(snapshot, filter, Math.max(1, parallelism), runner, MIN_SHARE_ENTRIES);
  }

  ScanPlan plan(
      Snapshot snapshot, Predicate filter, int parallelism, TaskRunner runner, long minEntries) {
    List<ManifestFile> listed =
        new ManifestStore(storage, root, readSchema).manifestsToScan(snapshot);
    List<ManifestFile> relevant =
        listed.stream().filter(PartitionFilter.of(readSchema, filter)::mayMatch).toList();
    long entries =
        Math.max(
            minEntries, Math.min(MAX_SHARE_ENTRIES, Share.entryCount(relevant) / parallelism + 1));
    List<Share> shares = Share.divide(readSchema, relevant, entries);

    // An executor's memory is for data, and it will hardly meet the same manifest again.
    Options uncached = readSchema.options().with(Map.of(ManifestOptions.CACHE.key(), "false"));
    DistributedPlanner remote =
        new DistributedPlanner(storage, root, readSchema.withOptions(uncached), schemasById, scope);
    List<ShareTask> tasks =
        shares.stream()
            .map(
                share ->
                    new ShareTask(
                        remote, snapshot, share, filter, (parallelism - 1) / shares.size() + 1))
            .toList();
    return combine(runner.run("Plan a scan of " + root.name(), tasks), snapshot, listed);
  }

  private static ScanPlan combine(
      List<ScanPlan> parts, Snapshot snapshot, List<ManifestFile> listed) {
    Map<Long, TableSchema> schemas = new HashMap<>();
    parts.forEach(part -> schemas.putAll(part.fileSchemas()));
    long liveFiles =
        listed.stream().mapToLong(each -> each.addedCount() - each.deletedCount()).sum();
    long filesRead = parts.stream().mapToLong(ScanPlan::filesRead).sum();
    // Each part counts as skipped all the snapshot's rows but its own.
    long liveRows = Objects.requireNonNullElse(snapshot.counts().total(), 0L);
    long rowsRead = parts.stream().mapToLong(part -> liveRows - part.rowsSkipped()).sum();
    return new ScanPlan(
        parts.stream().flatMap(part -> part.splits().stream()).toList(),
        schemas,
        parts.stream().mapToLong(ScanPlan::rowCount).sum(),
        parts.stream().mapToLong(ScanPlan::bytes).sum(),
        filesRead,
        Math.max(0, liveFiles - filesRead),
        Math.max(0, liveRows - rowsRead));
  }

  /** Finds a table's schemas by id, in any process. */
  public interface Schemas extends LongFunction<TableSchema>, Serializable {}

  private record ShareTask(
      DistributedPlanner table, Snapshot snapshot, Share share, Predicate filter, int parallelism)
      implements TaskRunner.Task<ScanPlan> {
    @Override
    public ScanPlan call() {
      ScanPlan plan =
          new ScanPlanner(
                  table.storage, table.root, table.readSchema, table.schemasById, table.scope)
              .plan(snapshot, share, filter, parallelism);
      return new ScanPlan(
          Split.packed(plan.splits()),
          plan.fileSchemas(),
          plan.rowCount(),
          plan.bytes(),
          plan.filesRead(),
          plan.filesSkipped(),
          plan.rowsSkipped());
    }
  }
}
