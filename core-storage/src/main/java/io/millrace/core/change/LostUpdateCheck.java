package io.millrace.core.change;

import io.millrace.core.commit.CommitConflictException;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Fails a statement on a key table if a commit since the snapshot that it read has written any of
 * its keys. Compactions, and writes of other keys, pass.
 */
public final class LostUpdateCheck {
  private final TableAccess table;
  private final ChangedKeys keys;
  private @Nullable Snapshot checked;

  /** {@code read} is null if the table had no snapshot. */
  public LostUpdateCheck(TableAccess table, ChangedKeys keys, @Nullable Snapshot read) {
    this.table = table;
    this.keys = keys;
    this.checked = read;
  }

  /** Looks at the commits up to {@code base} that earlier calls have not. */
  public void upTo(@Nullable Snapshot base) {
    if (keys.partitions().isEmpty() || Objects.equals(base, checked)) {
      return;
    }
    long checkedId = checked == null ? 0 : checked.id();
    if (base == null
        || base.id() <= checkedId
        || table
            .snapshots()
            .find(checkedId)
            .filter(stored -> !stored.equals(checked))
            .isPresent()) {
      throw conflict("it was rolled back while the statement ran");
    }
    List<ManifestEntry> written = new ArrayList<>();
    Snapshot previous = checked;
    for (long id = checkedId + 1; id <= base.id(); id++) {
      Snapshot next =
          table
              .snapshots()
              .find(id)
              .orElseThrow(
                  () ->
                      conflict(
                          "the commits made while the statement ran have expired, so they cannot be checked"));
      if (next.commit().kind() != Snapshot.Kind.COMPACT) {
        written.addAll(newRows(previous, next));
      }
      previous = next;
    }
    if (keys.areIn(written, table.schemas(), table.runner())) {
      throw conflict(
          "a commit after snapshot %d has written some of the same keys".formatted(checkedId));
    }
    checked = base;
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
    return new CommitConflictException(table.name(), event, "Run the statement again.");
  }
}
