package io.millrace.core.commit;

import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.store.TableStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Fails a statement on a key table if a commit since the snapshot that it read has written any of
 * its keys. Compactions, and writes of other keys, pass.
 */
public final class LostUpdateCheck {
  private final TableStore table;
  private final TaskRunner runner;
  private final ChangedKeys keys;
  private final LaterCommits later;

  /** {@code read} is null if the table had no snapshot. */
  public LostUpdateCheck(
      TableStore table, TaskRunner runner, ChangedKeys keys, @Nullable Snapshot read) {
    this.table = table;
    this.runner = runner;
    this.keys = keys;
    later = new LaterCommits(table.name(), table.snapshots(), read);
  }

  /** Looks at the commits up to {@code base} that earlier calls have not. */
  public void upTo(@Nullable Snapshot base) {
    if (!keys.partitions().isEmpty()) {
      later.checkUpTo(base, this::requireOtherKeys);
    }
  }

  private void requireOtherKeys(List<LaterCommits.Step> steps) {
    List<ManifestEntry> written =
        steps.stream().flatMap(step -> newRows(step.before(), step.commit()).stream()).toList();
    if (keys.areIn(written, runner)) {
      throw conflict(
          "a commit from snapshot %d on has written some of the same keys"
              .formatted(steps.get(0).commit().id()));
    }
  }

  /** The files that a commit added, provided that it took no rows away near the keys. */
  private List<ManifestEntry> newRows(@Nullable Snapshot previous, Snapshot commit) {
    List<ManifestEntry> entries = new ArrayList<>();
    table
        .manifests()
        .read(
            table.manifests().readList(commit.manifests().delta()),
            (kind, bucket) -> keys.partitions().contains(bucket.partition()),
            entries::add);
    if (entries.stream()
            .anyMatch(entry -> entry.kind() == ManifestEntry.Kind.DELETE && keys.mayBeIn(entry))
        || (commit.commit().kind() == Snapshot.Kind.OVERWRITE
            && !vectorsNearKeys(previous).equals(vectorsNearKeys(commit)))) {
      throw conflict("snapshot %d has rewritten rows in the same buckets".formatted(commit.id()));
    }
    return entries;
  }

  private Set<IndexEntry> vectorsNearKeys(@Nullable Snapshot snapshot) {
    return table.manifests().indexes(snapshot).stream()
        .filter(index -> !index.vectors().isEmpty() && keys.mayLieIn(index))
        .collect(Collectors.toSet());
  }

  private CommitConflictException conflict(String event) {
    return new CommitConflictException(table.name(), event);
  }
}
