package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Plans the scans that are not of a table's merged state: its top level, and its changes.
 *
 * @param filter chooses partitions exactly, and otherwise only rules files out
 */
public record RecordPlanner(TableStore table, Predicate filter, int parallelism) {
  /** The live files of the top level, each alone. */
  public ScanPlan topLevel(Snapshot snapshot) {
    int top = CompactionOptions.topLevel(table.options());
    List<ManifestFile> listed = table.manifests().dataManifests(snapshot);
    Choice onTop = (files, entry) -> entry.file().level() == top && files.mayMatch(entry);
    return pack(eachAlone(listed, snapshot, onTop), listed, snapshot);
  }

  /** The files that some delta or changelog manifest lists add, each alone. */
  public ScanPlan additions(List<Snapshot.ListFile> lists) {
    List<ManifestFile> listed = new ArrayList<>();
    List<Section> sections = new ArrayList<>();
    // One list at a time, or a later commit's removal would cancel an addition.
    for (Snapshot.ListFile list : lists) {
      List<ManifestFile> ofCommit = table.manifests().readList(list);
      listed.addAll(ofCommit);
      sections.addAll(eachAlone(ofCommit, null, FileFilter::mayMatch));
    }
    return pack(sections, listed, null);
  }

  /** Sections that tell how states differ, in the order given. */
  public ScanPlan of(List<Section> changes) {
    return pack(changes, List.of(), null);
  }

  /** With the deletion vectors of {@code state}, if the manifests are those of one. */
  private List<Section> eachAlone(
      List<ManifestFile> listed, @Nullable Snapshot state, Choice needed) {
    FileFilter files = new FileFilter(table, filter);
    DeletionVectors vectors =
        state == null ? DeletionVectors.NONE : files.vectors(state, state.schemaId());
    Map<Bucket, BucketPlan> buckets = new LinkedHashMap<>();
    LiveFiles.forEach(
        table,
        Share.whole(listed),
        files.partitions(),
        BucketFilter.of(table, filter),
        entry -> {
          if (entry.bucket().number() >= 0 && needed.takes(files, entry)) {
            buckets
                .computeIfAbsent(entry.bucket(), bucket -> new BucketPlan(bucket, table.paths()))
                .add(entry, true, vectors.find(entry.file()).orElse(null));
          }
        });
    return buckets.values().stream().flatMap(bucket -> bucket.appendSections().stream()).toList();
  }

  private ScanPlan pack(
      List<Section> sections, List<ManifestFile> listed, @Nullable Snapshot state) {
    SplitPacker packer = new SplitPacker(table.schema(), true, false);
    return ScanPlan.of(
        table, sections, packer.pack(sections, Math.max(1, parallelism)), listed, state);
  }

  private interface Choice {
    boolean takes(FileFilter files, ManifestEntry entry);
  }
}
