package io.millrace.core.commit;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Demands that no commit after a snapshot has changed the rows of some partitions. */
final class UnchangedRows {
  private final TableStore table;
  private final PartitionChoice partitions;
  private final LaterCommits later;

  /** {@code read} is null if the table had no snapshot when it was read. */
  UnchangedRows(TableStore table, PartitionChoice partitions, @Nullable Snapshot read) {
    this.table = table;
    this.partitions = partitions;
    later = new LaterCommits(table.name(), table.snapshots(), read);
  }

  void require(@Nullable Snapshot base) {
    later.checkUpTo(
        base,
        steps ->
            steps.forEach(
                step -> {
                  requireNoFiles(step.commit());
                  requireSameVectors(step.before(), step.commit());
                }));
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

  private void requireSameVectors(@Nullable Snapshot previous, Snapshot commit) {
    if (Objects.equals(
        commit.manifests().index(), previous == null ? null : previous.manifests().index())) {
      return;
    }
    Set<IndexEntry> before = Set.copyOf(table.manifests().indexes(previous));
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

  private CommitConflictException changed(Snapshot commit, BinaryRow partition) {
    List<Field> fields = table.schema().partitionFields();
    return new CommitConflictException(
        table.name(),
        "snapshot %d changed %s after the statement had read the table"
            .formatted(
                commit.id(), fields.isEmpty() ? "rows" : "partition " + partition.toText(fields)));
  }
}
