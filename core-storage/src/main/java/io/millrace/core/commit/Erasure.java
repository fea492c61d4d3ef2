package io.millrace.core.commit;

import static java.util.Objects.requireNonNull;

import io.millrace.core.MillraceException;
import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.deletion.Mask;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.store.CommitConflictException;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes a statement's old rows out of the files that hold them: by deletion vectors where the table
 * has them, and otherwise by copying those files. The work on a file is kept for later attempts to
 * commit.
 */
final class Erasure {
  private final TableStore table;
  private final TaskRunner runner;
  private final Consumer<List<ManifestEntry>> created;
  private final Map<Work, FileErasure.Result> done = new HashMap<>();
  private final RemovalLog log;

  /** {@code created} is told of every new file, whether the commit comes to use it or not. */
  Erasure(TableStore table, TaskRunner runner, Consumer<List<ManifestEntry>> created) {
    this.table = table;
    this.runner = runner;
    this.created = created;
    log = new RemovalLog(table, runner, created);
  }

  /**
   * Adds to a change the removal of an append table's rows, which are the same in every call.
   *
   * @param filter matches the partitions of all those rows
   */
  Change ofPositions(
      Change change, Snapshot base, Predicate filter, Map<String, RoaringBitmap> positions) {
    List<ManifestEntry> files = new ArrayList<>();
    Set<String> missing = new TreeSet<>(positions.keySet());
    LiveFiles.forEach(
        table,
        base,
        filter,
        entry -> {
          if (missing.remove(entry.file().name())) {
            files.add(entry);
          }
        });
    if (!missing.isEmpty()) {
      throw new CommitConflictException(
          table.name(), "another commit has removed file " + missing.iterator().next());
    }
    DeletionVectors vectors = table.vectors(base);
    Function<ManifestEntry, FileErasure.Rows> rows =
        entry -> new FileErasure.AtPositions(requireNonNull(positions.get(entry.file().name())));
    return apply(change, vectors, erase(files, vectors, rows));
  }

  /**
   * Adds to a change the removal of every record that {@code base} has of some keys, outside the
   * partitions that it clears.
   */
  Change ofKeys(Change change, Snapshot base, ChangedKeys keys) {

    DeletionVectors vectors = table.vectors(base);
    Set<BinaryRow> cleared = change.index().clearedPartitions();
    Map<ManifestEntry, FileErasure.Result> erased =
        erase(
            keys.holdersOutside(cleared, base),
            vectors,
            entry -> new FileErasure.WithKeys(keys.near(List.of(entry))));
    // An overwrite has no changelog.
    List<ManifestEntry> logged =
        cleared.isEmpty() ? log.of(erased.keySet(), vectors, keys) : List.of();
    List<ManifestEntry> changelog =
        Stream.concat(change.changelog().stream(), logged.stream()).toList();
    return apply(change, vectors, erased).withChangelog(changelog);
  }

  /** What becomes of those files that hold any of the rows. */
  private Map<ManifestEntry, FileErasure.Result> erase(
      List<ManifestEntry> files,
      DeletionVectors vectors,
      Function<ManifestEntry, FileErasure.Rows> rows) {
    List<FileErasure> tasks =
        files.stream()
            .filter(entry -> !done.containsKey(Work.on(entry, vectors)))
            .map(
                entry ->
                    new FileErasure(
                        StoredFiles.of(table, List.of(entry), vectors),
                        rows.apply(entry),
                        masks(entry.file())))
            .toList();
    tasks.stream()
        .filter(task -> !task.masks())
        .forEach(task -> requireCopyable(task.entry().file()));
    List<FileErasure.Result> results =
        runner
            .forBytes(tasks.stream().mapToLong(FileErasure::weight).sum())
            .run("Remove rows of " + table.name(), tasks);
    for (int i = 0; i < tasks.size(); i++) {
      FileErasure.Result result = results.get(i);
      done.put(Work.on(tasks.get(i).entry(), vectors), result);
      created.accept(Objects.requireNonNullElse(result.successors(), List.of()));
    }
    Map<ManifestEntry, FileErasure.Result> erased = new LinkedHashMap<>();
    files.forEach(entry -> erased.put(entry, done.get(Work.on(entry, vectors))));
    erased.values().removeIf(FileErasure.Result::isUntouched);
    return erased;
  }

  /** A copy has the statement's schema, under which it must hold and mean what the file does. */
  private void requireCopyable(DataFile file) {
    TableSchema own = table.schema();
    TableSchema stored = table.fileSchema(file.schemaId());
    if (stored.id() > own.id() && !stored.fields().equals(own.fields())) {
      throw new CommitConflictException(
          table.name(), "its columns were changed after the statement began");
    }
    boolean predatesLookup =
        MergeOptions.needsLookup(own.options()) && !MergeOptions.needsLookup(stored.options());
    if (predatesLookup
        && own.options().get(MergeOptions.ENGINE).folds()
        && file.level() > 0
        && file.level() < CompactionOptions.topLevel(own.options())) {
      throw new MillraceException(
          "Cannot change rows of table %s: its file %s is from before lookup was switched on. Call sys.compact first."
              .formatted(table.name(), file.name()));
    }
  }

  // A key table's vectors are for the levels that are read without a merge.
  private boolean masks(DataFile file) {
    TableSchema schema = table.schema();
    return DeletionVectors.areEnabled(schema) && (!schema.hasPrimaryKey() || file.level() > 0);
  }

  private static Change apply(
      Change change, DeletionVectors seen, Map<ManifestEntry, FileErasure.Result> erased) {
    List<ManifestEntry> entries = new ArrayList<>();
    List<Mask> masks = new ArrayList<>();
    erased.forEach(
        (entry, result) -> {
          if (result.successors() == null) {
            masks.add(new Mask(entry.bucket(), entry.file().name(), result.masked()));
          } else {
            entries.add(ManifestEntry.delete(entry.bucket(), entry.file()));
            entries.addAll(result.successors());
          }
        });
    return erased.isEmpty()
        ? change
        : change
            .after(entries)
            .withIndex(
                IndexChange.rewriting(seen, masks)
                    .withHashIndexes(change.index().hashIndexes())
                    .clearing(change.index().clearedPartitions()));
  }

  /** All that the result of a task depends on. */
  private record Work(ManifestEntry.Identity file, Optional<DeletionVector> vector) {
    static Work on(ManifestEntry entry, DeletionVectors vectors) {
      return new Work(entry.identity(), vectors.find(entry.file()));
    }
  }
}
