package io.millrace.core.log;

import io.millrace.core.commit.Change;
import io.millrace.core.commit.Committer;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.maintenance.LastCheck;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.LogOptions;
import io.millrace.core.schema.WriteGuards;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Removes the files of a log table that have outlived its TTL, in one commit that opens none. */
public record LogRetention(TableStore table, Clock clock) {
  static final SideState<LastCheck> LAST_CHECK = LastCheck.named("log-checked");
  private static final Duration LONGEST_INTERVAL = Duration.ofHours(1);

  public LogRetention(TableStore table) {
    this(table, Clock.systemUTC());
  }

  /** Empty if no file is that old, or the table is no log with a TTL. */
  public Optional<Snapshot> run() {

    // The handle may be old, and the TTL raised since.
    TableStore current = table.reopened();
    if (ttl(current.schema()).isEmpty()) {
      return Optional.empty();
    }
    WriteGuards.requireWritable(current);
    return new Committer(current).commit(base -> removal(current, base));
  }

  /** Finding old files takes all manifests, so writers take turns to look now and then. */
  public void afterCommit() {

    TableSchema schema = table.currentSchema();
    if (ttl(schema).isEmpty()) {
      return;
    }
    Duration interval =
        Collections.min(List.of(LogWindow.of(schema.options()).length(), LONGEST_INTERVAL));
    SideState.Notes<LastCheck> last = LAST_CHECK.in(table);
    if (LastCheck.age(last, clock.millis()).filter(age -> age.compareTo(interval) < 0).isEmpty()) {
      last.put(new LastCheck());
      run();
    }
  }

  /** It is made anew from each base, so no other commit conflicts with it. */
  private Change removal(TableStore current, @Nullable Snapshot base) {
    Optional<Duration> ttl = ttl(current.currentSchema());
    if (base == null || ttl.isEmpty()) {
      return Change.retention(List.of(), DeletionVectors.NONE);
    }
    TableVersion version = TableVersion.of(current, current.schema(), base);
    long now = clock.millis();
    List<ManifestEntry> removals = new ArrayList<>();
    version.forEachFile(
        Predicate.always(),
        entry -> {
          Long created = entry.file().creationTime();
          if (created != null && Duration.ofMillis(now - created).compareTo(ttl.get()) > 0) {
            removals.add(ManifestEntry.delete(entry.bucket(), entry.file()));
          }
        });
    return Change.retention(
        removals, removals.isEmpty() ? DeletionVectors.NONE : version.deletionVectors());
  }

  private static Optional<Duration> ttl(TableSchema schema) {
    return schema
        .options()
        .find(LogOptions.TTL)
        .filter(ttl -> LogOptions.isLogTable(schema.options()));
  }
}
