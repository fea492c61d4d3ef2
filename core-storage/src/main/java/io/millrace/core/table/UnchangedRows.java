package io.millrace.core.table;

import io.millrace.core.commit.CommitConflictException;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.types.Field;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Demands that no commit after a snapshot has changed the rows of some partitions. */
final class UnchangedRows {
  private final Table table;
  private final PartitionChoice partitions;
  private @Nullable Snapshot checked;

  /** {@code read} is null if the table had no snapshot when it was read. */
  UnchangedRows(Table table, PartitionChoice partitions, @Nullable Snapshot read) {
    this.table = table;
    this.partitions = partitions;
    this.checked = read;
  }

  /** Looks at the commits up to {@code base} that earlier calls have not seen. */
  void require(@Nullable Snapshot base) {
    if (Objects.equals(checked, base)) {
      return;
    } else if (base == null || (checked != null && !stored(checked.id()).equals(checked))) {
      throw conflict("it was rolled back after the statement had read it");
    }
    for (long id = checked == null ? 1 : checked.id() + 1; id <= base.id(); id++) {
      Snapshot next = stored(id);
      Snapshot.Kind kind = next.commit().kind();
      if (kind != Snapshot.Kind.COMPACT && kind != Snapshot.Kind.ANALYZE) {
        requireNoFiles(next);
        requireSameVectors(next);
      }
      checked = next;
    }
  }

  private void requireNoFiles(Snapshot commit) {
    ManifestStore manifests = table.manifests();
    manifests.read(
        manifests.readList(commit.manifests().delta()),
        (kind, bucket) -> isChosen(bucket.partition()),
        entry -> {
          throw changed(commit, entry.bucket().partition());
        });
  }

  private void requireSameVectors(Snapshot commit) {
    if (Objects.equals(
        commit.manifests().index(), checked == null ? null : checked.manifests().index())) {
      return;
    }
    Set<IndexEntry> before = Set.copyOf(table.manifests().indexes(checked));
    for (IndexEntry entry : table.manifests().indexes(commit)) {
      if (entry.type().equals(IndexEntry.VECTORS)
          && isChosen(entry.partition())
          && !before.contains(entry)) {
        throw changed(commit, entry.partition());
      }
    }
  }

  private boolean isChosen(BinaryRow partition) {
    return partitions.contains(table.schema().partitionFields(), partition);
  }

  private Snapshot stored(long id) {
    return table
        .snapshots()
        .find(id)
        .orElseThrow(
            () ->
                conflict(
                    ("snapshot %d has expired or was rolled back, so what changed after the"
                            + " statement had read the table is unknown")
                        .formatted(id)));
  }

  private CommitConflictException changed(Snapshot commit, BinaryRow partition) {
    List<Field> fields = table.schema().partitionFields();
    return conflict(
        "snapshot %d changed %s after the statement had read the table"
            .formatted(
                commit.id(), fields.isEmpty() ? "rows" : "partition " + partition.toText(fields)));
  }

  private CommitConflictException conflict(String cause) {
    return new CommitConflictException(table.name(), cause, "Run the statement again.");
  }
}
