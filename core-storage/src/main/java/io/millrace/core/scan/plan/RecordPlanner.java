package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.io.Storage;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestFile;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Plans the scans that are not of a table's merged state: its top level, and its changes. */
public final class RecordPlanner {
  private final ManifestStore manifests;
  private final TablePaths paths;
  private final TableSchema readSchema;
  private final LongFunction<TableSchema> schemasById;
  private final Predicate filter;
  private final int parallelism;

  /** The filter chooses partitions exactly, and otherwise only rules files out. */
  public RecordPlanner(
      Storage storage,
      Location root,
      TableSchema readSchema,
      LongFunction<TableSchema> schemasById,
      Predicate filter,
      int parallelism) {
    this.manifests = new ManifestStore(storage, root, readSchema);
    this.paths = new TablePaths(root, readSchema);
    this.readSchema = readSchema;

    this.schemasById = new SchemaCache(schemasById);
    this.filter = filter;
    this.parallelism = Math.max(1, parallelism);
  }

  /** The live files of the top level, each alone. */
  public ScanPlan topLevel(Snapshot snapshot) {
    int top = CompactionOptions.topLevel(readSchema.options());
    List<ManifestFile> listed = manifests.dataManifests(snapshot);
    return pack(
        eachAlone(
            listed,
            vectors(snapshot),
            (judge, file) -> file.level() == top && judge.mayMatch(file)),
        listed,
        totalRows(snapshot));
  }

  /** The files that some delta or changelog manifest lists add, each alone. */
  public ScanPlan additions(List<Snapshot.ListFile> lists) {
    List<ManifestFile> listed = new ArrayList<>();
    List<Section> sections = new ArrayList<>();
    // One list at a time, or a later commit's removal would cancel an addition.
    for (Snapshot.ListFile list : lists) {
      List<ManifestFile> ofCommit = manifests.readList(list);
      listed.addAll(ofCommit);
      sections.addAll(eachAlone(ofCommit, DeletionVectors.NONE, FileFilter::mayMatch));
    }
    return pack(sections, listed, 0);
  }

  /**
   * The files that tell how two states differ.
   *
   * @param withRemovals whether the rows that are gone are wanted too
   */
  public ScanPlan difference(@Nullable Snapshot before, Snapshot after, boolean withRemovals) {
    // A row that fails a condition on its values may still show that another is unchanged.
    BiPredicate<FileFilter, DataFile> needed =
        readSchema.hasPrimaryKey() ? FileFilter::keysMayMatch : FileFilter::mayMatch;
    List<ManifestFile> listed = manifests.dataManifests(after);
    List<Section> old = before == null ? List.of() : eachAlone(before, needed);
    Difference difference = new Difference(readSchema, paths.root(), withRemovals);
    return pack(
        difference.sections(old, eachAlone(listed, vectors(after), needed)),
        listed,
        totalRows(after));
  }

  List<Section> eachAlone(Snapshot state, BiPredicate<FileFilter, DataFile> needed) {
    return eachAlone(manifests.dataManifests(state), vectors(state), needed);
  }

  private List<Section> eachAlone(
      List<ManifestFile> listed,
      DeletionVectors vectors,
      BiPredicate<FileFilter, DataFile> needed) {
    PartitionFilter partitions = PartitionFilter.of(readSchema, filter);
    Map<BinaryRow, FileFilter> judges = new HashMap<>();
    Map<Bucket, BucketPlan> buckets = new LinkedHashMap<>();
    LiveFiles.forEach(
        manifests,
        listed,
        partitions,
        BucketFilter.of(readSchema.id(), schemasById, filter),
        entry -> {
          FileFilter judge =
              judges.computeIfAbsent(
                  entry.bucket().partition(),
                  partition ->
                      new FileFilter(readSchema, schemasById, partitions.residual(partition)));
          if (entry.bucket().number() >= 0 && needed.test(judge, entry.file())) {
            buckets
                .computeIfAbsent(entry.bucket(), bucket -> new BucketPlan(bucket, paths))
                .add(entry, true, vectors.find(entry.file()).orElse(null));
          }
        });
    return buckets.values().stream().flatMap(bucket -> bucket.appendSections().stream()).toList();
  }

  private DeletionVectors vectors(Snapshot snapshot) {
    PartitionFilter partitions = PartitionFilter.of(readSchema, filter);
    return DeletionVectors.areEnabled(schemasById.apply(snapshot.schemaId()))
        ? DeletionVectors.of(
            manifests, paths, snapshot, entry -> partitions.matches(entry.partition()))
        : DeletionVectors.NONE;
  }

  private static long totalRows(Snapshot snapshot) {
    return Objects.requireNonNullElse(snapshot.counts().total(), 0L);
  }

  private ScanPlan pack(List<Section> sections, List<ManifestFile> listed, long listedRows) {
    SplitPacker packer =
        new SplitPacker(readSchema.options(), BinaryRow.comparator(readSchema.keyFields()));
    return ScanPlan.of(
        sections, packer.pack(sections, parallelism), schemasById, listed, listedRows);
  }
}
