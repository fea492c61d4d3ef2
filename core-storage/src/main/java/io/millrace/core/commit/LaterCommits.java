package io.millrace.core.commit;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.store.SnapshotStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The commits that others have made since a statement read the table, which it must be checked
 * against.
 */
public final class LaterCommits {
  private final String table;
  private final SnapshotStore snapshots;
  private @Nullable Snapshot checked;

  /** {@code read} is null if the table had no snapshot. */
  public LaterCommits(String table, SnapshotStore snapshots, @Nullable Snapshot read) {
    this.table = table;
    this.snapshots = snapshots;
    this.checked = read;
  }

  /**
   * Hands {@code check} those commits up to {@code base} that may have changed rows, and that it
   * has not passed before. Conflicts if they cannot all be known.
   */
  public void checkUpTo(@Nullable Snapshot base, Consumer<List<Step>> check) {
    if (Objects.equals(base, checked)) {
      return;
    }
    long checkedId = checked == null ? 0 : checked.id();
    if (base == null || base.id() <= checkedId) {
      throw rolledBack();
    }
    List<Step> steps = new ArrayList<>();
    Snapshot previous = checked;
    for (long id = checkedId + 1; id <= base.id(); id++) {
      Snapshot next = stored(id);
      if ((previous != null && !next.follows(previous))
          || (next.restores() && next.mayChangeRows())) {
        throw rolledBack();
      }
      if (next.commit().kind() == Snapshot.Kind.APPEND
          || next.commit().kind() == Snapshot.Kind.OVERWRITE) {
        steps.add(new Step(previous, next));
      }
      previous = next;
    }
    if (snapshots.find(checkedId).filter(stored -> !stored.equals(checked)).isPresent()) {
      throw rolledBack();
    }
    check.accept(steps);
    checked = base;
  }

  private Snapshot stored(long id) {
    return snapshots
        .find(id)
        .orElseThrow(
            () ->
                new CommitConflictException(
                    table,
                    "snapshot %d has expired or was rolled back, so what changed after the statement had read the table is unknown"
                        .formatted(id)));
  }

  private CommitConflictException rolledBack() {
    return new CommitConflictException(
        table, "it was rolled back or fast-forwarded after the statement had read it");
  }

  /** A commit, and the snapshot that it was made to. */
  public record Step(@Nullable Snapshot before, Snapshot commit) {}
}
