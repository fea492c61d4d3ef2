package io.millrace.core.commit;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.read.KeyJoin;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.write.ChangelogWriter;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes the changelog of erased keys, where compaction produces it: a delete for each row that the
 * changelog has announced. Records that still await that compaction vanish unannounced, and the
 * statement's new rows are announced by it, as inserts.
 */
final class RemovalLog {
  private final TableStore table;
  private final TaskRunner runner;
  private final Consumer<List<ManifestEntry>> created;
  private final Map<List<ManifestEntry>, List<ManifestEntry>> done = new HashMap<>();

  RemovalLog(TableStore table, TaskRunner runner, Consumer<List<ManifestEntry>> created) {
    this.table = table;
    this.runner = runner;
    this.created = created;
  }

  /** The changelog files, given all data files that hold any of the keys. */
  List<ManifestEntry> of(
      Collection<ManifestEntry> holders, DeletionVectors vectors, ChangedKeys keys) {
    Collection<List<ManifestEntry>> buckets =
        holders.stream()
            .filter(this::isAnnounced)
            .collect(Collectors.groupingBy(ManifestEntry::bucket))
            .values();
    List<Deletes> tasks =
        buckets.stream()
            .filter(files -> !done.containsKey(files))
            .map(files -> new Deletes(StoredFiles.of(table, files, vectors), keys.near(files)))
            .toList();
    List<List<ManifestEntry>> results =
        runner
            .forBytes(tasks.stream().mapToLong(task -> task.rows.bytes()).sum())
            .run("Log the removed rows of " + table.name(), tasks);
    for (int i = 0; i < tasks.size(); i++) {
      created.accept(results.get(i));
      done.put(tasks.get(i).rows.entries(), results.get(i));
    }
    return buckets.stream().map(done::get).flatMap(List::stream).toList();
  }

  private boolean isAnnounced(ManifestEntry entry) {
    int lowest = ChangelogOptions.lowestAnnouncedLevel(table.schema().options());
    // A changelog that is not written by compaction comes with the statement's own records.
    return lowest > 0 && entry.file().level() >= lowest;
  }

  private record Deletes(StoredFiles rows, StoredFiles keys)
      implements TaskRunner.Task<List<ManifestEntry>> {
    @Override
    public List<ManifestEntry> call() {
      List<Field> fields = rows.target().schema().recordFields();
      KeyJoin.Side stored = rows.rows(fields);
      KeyJoin.Side erased = keys.keys();
      try (KeyJoin join = new KeyJoin(stored, erased);
          ChangelogWriter log = new ChangelogWriter(rows.target())) {
        while (join.next() && !stored.isExhausted() && !erased.isExhausted()) {
          Vector[] columns =
              IntStream.range(0, fields.size()).mapToObj(stored::column).toArray(Vector[]::new);
          int[] before =
              IntStream.range(0, join.size())
                  .filter(i -> erased.rows()[i] != KeyJoin.ABSENT)
                  .map(i -> stored.rows()[i])
                  .toArray();
          int[] after = new int[before.length];
          Arrays.fill(after, KeyJoin.ABSENT);
          log.write(rows.entries().get(0).bucket(), columns, before, columns, after, before.length);
        }
        return log.finish();
      }
    }
  }
}
