package io.millrace.core.scan.plan;

import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.ManifestOptions;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Plans a scan as {@code planner} does, but has tasks read the manifests and make the splits. The
 * caller reads only the manifest lists, and gets the splits back packed.
 */
record DistributedPlanner(ScanPlanner planner, long minShareEntries) {
  /** Fewer entries are not worth a task; more would take much of an executor's memory. */
  static final long MIN_SHARE_ENTRIES = 20_000;

  private static final long MAX_SHARE_ENTRIES = 150_000;

  ScanPlan plan(Snapshot snapshot, Predicate filter, int parallelism, TaskRunner runner) {
    TableStore table = planner.table();
    List<ManifestFile> listed = table.manifests().manifestsToScan(snapshot);
    List<ManifestFile> relevant =
        listed.stream().filter(PartitionFilter.of(table.schema(), filter)::mayMatch).toList();
    long entries = Math.min(MAX_SHARE_ENTRIES, Share.entryCount(relevant) / parallelism + 1);
    List<Share> shares = Share.divide(table.schema(), relevant, Math.max(minShareEntries, entries));
    // An executor's memory is for data, and it will hardly meet the same manifest again.
    Options uncached = table.options().with(Map.of(ManifestOptions.CACHE.key(), "false"));
    ScanPlanner remote =
        new ScanPlanner(table.withOptions(uncached), planner.lowestLevel(), planner.cuts());
    int cores = (parallelism - 1) / Math.max(1, shares.size()) + 1;
    List<ScanPlan> parts =
        runner.map(
            "Plan a scan of " + table.location().name(),
            shares,
            shares.size(),
            share -> remote.plan(snapshot, share, filter, cores).packed());

    Map<Long, TableSchema> schemas = new HashMap<>();
    parts.forEach(part -> schemas.putAll(part.fileSchemas()));
    long filesRead = parts.stream().mapToLong(ScanPlan::filesRead).sum();
    // Each part counts as skipped all the snapshot's rows but its own.
    long liveRows = ScanPlan.rowsOf(snapshot);
    long rowsRead = parts.stream().mapToLong(part -> liveRows - part.rowsSkipped()).sum();
    return new ScanPlan(
        parts.stream().flatMap(part -> part.splits().stream()).toList(),
        schemas,
        parts.stream().mapToLong(ScanPlan::rowCount).sum(),
        parts.stream().mapToLong(ScanPlan::bytes).sum(),
        filesRead,
        Math.max(0, ScanPlan.filesOf(listed) - filesRead),
        Math.max(0, liveRows - rowsRead));
  }
}
