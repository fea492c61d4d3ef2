package io.millrace.core.table;

import io.millrace.core.MillraceException;
import io.millrace.core.compact.Compaction;
import io.millrace.core.compact.LiveBuckets;
import io.millrace.core.compact.Strategy;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.write.FileTarget;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Compacts one table. */
public record Compactor(Table table, TaskRunner runner) {
  private static final int MAX_ATTEMPTS = 5;

  /** Compacts every bucket fully; empty if there was nothing to do. */
  public Optional<Snapshot> full() {
    Set<Bucket> buckets = new HashSet<>();
    table.newestVersion().forEachFile(Predicate.always(), entry -> buckets.add(entry.bucket()));
    return compact(Strategy.FULL, buckets, Options.EMPTY);
  }

  /**
   * Compacts these buckets, and gives the last snapshot that this made.
   *
   * @param overrides options for this compaction alone
   */
  public Optional<Snapshot> compact(Strategy strategy, Set<Bucket> buckets, Options overrides) {
    Optional<Snapshot> last = Optional.empty();
    Set<Bucket> open = buckets;
    Compaction previous = null;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      // The snapshot comes first, so that the schema is never the older of the two.
      Snapshot snapshot = table.snapshots().latest().orElse(null);
      Table current = table.reopened();
      current.requireWritable();
      TableVersion version = TableVersion.of(current, current.schema(), snapshot);
      FileTarget target = new FileTarget(table.storage(), version.paths(), current.schema());
      if (snapshot == null || open.isEmpty()) {
        return last;
      }
      ManifestStore store = current.manifests();
      LiveBuckets live =
          LiveBuckets.read(target, store, snapshot, store.dataManifests(snapshot), open);
      if (previous != null && strategy == Strategy.AFTER_WRITE) {
        Compaction loser = previous;
        live.files()
            .entrySet()
            .removeIf(each -> !loser.isStillUrgent(each.getKey(), each.getValue()));
      }
      Compaction compaction = new Compaction(target, store, live, version::fileSchema);
      Optional<Snapshot> committed =
          compaction.run(strategy, table.name(), runner, current.committer());
      last = committed.isPresent() ? committed : last;
      open = compaction.lost();
      if (open.isEmpty()) {
        return last;
      }
      previous = compaction;
    }
    throw new MillraceException(
        ("Cannot compact %d of the buckets of table %s: other writers changed their files first in each"
                + " of %d attempts. No row has changed. Try again, or set '%s' for those writers.")
            .formatted(open.size(), table.name(), MAX_ATTEMPTS, WriteOptions.WRITE_ONLY.key()));
  }

  void afterWrite(Set<Bucket> written) {
    compact(Strategy.AFTER_WRITE, written, Options.EMPTY);
  }
}
