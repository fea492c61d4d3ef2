package io.millrace.core.commit;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.format.deletion.Mask;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.fold.OverflowRisk;
import io.millrace.core.scan.plan.LiveFiles;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.scan.read.PreviousRecords;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.RewriteInput;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Fails a write after which a {@code sum} or {@code product} of one of its keys would not fit its
 * column, since every query of that row would fail. It reads those keys only where statistics leave
 * a doubt.
 */
final class OverflowCheck {
  private OverflowCheck() {}

  static void require(
      TableStore target, @Nullable Snapshot base, Change change, TaskRunner runner) {
    TableSchema schema = target.schema();
    if (!schema.hasPrimaryKey()
        || !schema.options().get(MergeOptions.ENGINE).folds()
        || !new OverflowRisk(schema, target::fileSchema).exists()) {
      return;
    }
    Set<ManifestEntry> fresh =
        change.entries().stream().filter(change::isFresh).collect(Collectors.toSet());
    if (fresh.isEmpty()) {
      return;
    }
    Collection<ManifestEntry> live = liveAfter(target, base, change);
    TableStore table = newest(target, live);
    OverflowRisk risk = new OverflowRisk(table.schema(), table::fileSchema);
    DeletionVectors vectors = base == null ? DeletionVectors.NONE : table.vectors(base);
    List<Fold> folds = new ArrayList<>();
    ManifestEntry.filesByBucket(List.copyOf(live))
        .forEach(
            (bucket, files) -> {
              for (List<DataFile> section : Sections.of(schema.keyFields(), files)) {
                List<DataFile> news =
                    section.stream()
                        .filter(file -> fresh.contains(ManifestEntry.add(bucket, file)))
                        .toList();
                List<Field> columns =
                    (news.isEmpty() || section.size() == 1) ? List.of() : risk.notRuledOut(section);
                if (!columns.isEmpty()) {
                  Section all = Section.of(table, bucket, section, vectors);
                  ReadSpec spec =
                      new RewriteInput(table, List.of(all))
                          .spec(columns, Predicate.always(), false);
                  List<Mask> masks =
                      change.index().masks().stream()
                          .filter(mask -> mask.bucket().equals(bucket))
                          .toList();
                  folds.add(
                      new Fold(
                          spec,
                          all,
                          news.stream().map(DataFile::name).collect(Collectors.toSet()),
                          masks));
                }
              }
            });
    if (!folds.isEmpty()) {
      runner
          .forBytes(folds.stream().mapToLong(fold -> fold.all.length()).sum())
          .run("Check the totals of " + target.name(), folds);
    }
  }

  private static Collection<ManifestEntry> liveAfter(
      TableStore target, @Nullable Snapshot base, Change change) {
    Set<BinaryRow> partitions =
        change.entries().stream()
            .map(entry -> entry.bucket().partition())
            .collect(Collectors.toSet());
    List<ManifestEntry> before =
        base == null ? List.of() : LiveFiles.inPartitions(target, base, partitions);
    return new ConflictCheck(target.name(), target.schema()).check(before, change.entries());
  }

  /** Another writer may have widened a column, and stored what only that type can hold. */
  private static TableStore newest(TableStore target, Collection<ManifestEntry> live) {
    long id = live.stream().mapToLong(entry -> entry.file().schemaId()).max().orElseThrow();
    return target.withStoredSchema(
        id > target.schema().id() ? target.fileSchema(id) : target.schema());
  }

  /**
   * Folds the keys of the new files, and no others: those may have overflowed under another writer.
   */
  private record Fold(ReadSpec spec, Section all, Set<String> newFiles, List<Mask> masks)
      implements TaskRunner.Task<Long> {
    @Override
    public Long call() {
      Section news = Section.whole(all.bucket(), all.files().stream().filter(this::isNew).toList());
      PreviousRecords found =
          PreviousRecords.find(
              spec, news, all.files().stream().filter(file -> !isNew(file)).toList());
      Map<String, RoaringBitmap> rows = new HashMap<>(found.rows());
      masks.forEach(
          mask ->
              rows.computeIfPresent(
                  mask.dataFile(), (name, live) -> RoaringBitmap.andNot(live, mask.positions())));
      long count = 0;
      try (BatchReader folded = new PreviousRecords(found.files(), rows).openWith(spec, news)) {
        for (Optional<Batch> batch = folded.next(); batch.isPresent(); batch = folded.next()) {
          count += batch.get().rowCount();
        }
      }
      return count;
    }

    private boolean isNew(PlannedFile file) {
      return newFiles.contains(file.meta().name());
    }
  }
}
