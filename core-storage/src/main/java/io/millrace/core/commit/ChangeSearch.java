package io.millrace.core.commit;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks in commits for a change of a row that matches a filter, before or after. Every row of a
 * file that a commit has rewritten counts as changed.
 */
record ChangeSearch(TableStore table, Predicate filter, TaskRunner runner) {
  /** Takes all the commits that changed rows between two snapshots, in order. */
  boolean foundIn(List<LaterCommit> commits) {
    if (filter.isNever()) {
      return false;
    }
    TableSchema schema = table.schema();
    Snapshot last = commits.get(commits.size() - 1).after();
    if (last.schemaId() > schema.id()
        && !table.fileSchema(last.schemaId()).fields().containsAll(filter.columns())) {
      return true;
    }
    // A key table's record need not have the values of its row, and tells nothing of the old ones.
    Predicate ofRecords =
        schema.hasPrimaryKey() ? filter.restrictTo(schema.fields(schema.primaryKeys())) : filter;
    List<ManifestEntry> files = filesWithChanges(commits, ofRecords);
    if (files.isEmpty() || ofRecords.equals(filter)) {
      return !files.isEmpty();
    }
    ChangedKeys keys = new ChangedKeys(table, files);
    return Stream.of(commits.get(0).before(), last)
        .anyMatch(state -> state != null && keys.haveRowIn(state, filter, runner));
  }

  private List<ManifestEntry> filesWithChanges(List<LaterCommit> commits, Predicate records) {
    PartitionChoice choice = new PartitionChoice.Matching(records);
    java.util.function.Predicate<BinaryRow> partitions =
        partition -> choice.contains(table.schema().partitionFields(), partition);
    List<Probe> probes = new ArrayList<>();
    for (LaterCommit commit : commits) {
      DeletionVectors old =
          commit.before() == null ? DeletionVectors.NONE : table.vectors(commit.before());
      for (ManifestEntry entry : commit.entries(partitions)) {
        probes.add(new Probe(StoredFiles.of(table, List.of(entry), old), null, records));
      }
      List<ManifestEntry> masked = commit.masked(partitions);
      DeletionVectors now = masked.isEmpty() ? old : table.vectors(commit.after());
      for (ManifestEntry entry : masked) {
        probes.add(
            new Probe(
                StoredFiles.of(table, List.of(entry), old),
                StoredFiles.of(table, List.of(entry), now),
                records));
      }
    }
    return runner
        .forBytes(probes.stream().mapToLong(probe -> probe.file.bytes()).sum())
        .run("Search the later commits of " + table.name(), probes)
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Gives its file if that has matching records, beyond those that are left of it.
   *
   * @param left null unless the commit only masked rows of the file
   */
  private record Probe(StoredFiles file, @Nullable StoredFiles left, Predicate filter)
      implements TaskRunner.Task<List<ManifestEntry>> {
    @Override
    public List<ManifestEntry> call() {
      long unchanged = left == null ? 0 : left.countRecords(filter, Long.MAX_VALUE);
      return file.countRecords(filter, unchanged + 1) > unchanged ? file.entries() : List.of();
    }
  }
}
