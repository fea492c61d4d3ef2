package io.millrace.core.commit;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.CatalogOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Warns of a table that another engine seems to be writing. Paimon publishes a snapshot by a
 * rename, which only HDFS refuses when the target exists; elsewhere it can replace one of ours.
 */
final class OtherEngines {
  private static final Logger LOG = LoggerFactory.getLogger(OtherEngines.class);
  private static final Duration RECENTLY = Duration.ofMinutes(15);
  private static final int LATE_COMMITS = 20;
  private static final Set<String> SAFE_SCHEMES = Set.of("hdfs", "viewfs");
  private static final Set<Location> WARNED = ConcurrentHashMap.newKeySet();

  private OtherEngines() {}

  /** Whether one of the last few commits is another engine's. */
  static boolean haveWrittenLately(TableStore table) {
    return Stream.iterate(
            table.commitLog().latest(),
            Optional::isPresent,
            each -> table.snapshots().find(each.orElseThrow().id() - 1))
        .limit(LATE_COMMITS)
        .anyMatch(each -> !each.orElseThrow().isByMillrace());
  }

  /** Warns once for each table. */
  static void warnIfWriting(TableStore target, @Nullable Snapshot newest) {
    if (newest != null
        && !newest.isByMillrace()
        && System.currentTimeMillis() - newest.commit().timeMillis() < RECENTLY.toMillis()
        && !SAFE_SCHEMES.contains(target.location().scheme())
        && WARNED.add(target.branchRoot())) {
      LOG.warn(
          "Another engine wrote snapshot {} of table {} within the last {} minutes. Outside HDFS,"
              + " Paimon's commit can replace one that Millrace makes at the same moment, whose rows"
              + " are then lost. Let one engine write at a time, or set '{}' on the catalog.",
          newest.id(),
          target.name(),
          RECENTLY.toMinutes(),
          CatalogOptions.READ_ONLY.key());
    }
  }
}
