package io.millrace.core.write.bucket;

import static java.util.Objects.requireNonNull;

import io.millrace.core.io.InputFile;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.NewFiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Places one write's files, which were all staged in bucket 0, in dynamic buckets. A key's bucket
 * is the one whose index has its hash, so a placement holds only for the indexes that it was made
 * by.
 */
public final class DynamicBuckets {
  private final TableStore target;
  private final TaskRunner runner;
  private final Consumer<List<ManifestEntry>> onNewFiles;
  private final List<Partition> partitions = new ArrayList<>();
  private final List<IndexEntry> ownIndexes = new ArrayList<>();

  /**
   * Prepares to place the files.
   *
   * @param sequence the number of all records that are moved
   * @param onNewFiles takes charge of the data and changelog files that are written
   */
  public DynamicBuckets(
      TableStore target,
      NewFiles staged,
      long sequence,
      TaskRunner runner,
      Consumer<List<ManifestEntry>> onNewFiles) {
    this(target, staged, sequence, runner, onNewFiles, TaskLimits.USUAL);
  }

  DynamicBuckets(
      TableStore target,
      NewFiles staged,
      long sequence,
      TaskRunner runner,
      Consumer<List<ManifestEntry>> onNewFiles,
      TaskLimits limits) {
    this.target = target;
    this.runner = runner;
    this.onNewFiles = onNewFiles;
    staged
        .byPartition()
        .forEach(
            (value, files) ->
                partitions.add(
                    new Partition(new StagedPartition(target, limits, value, files, sequence))));
  }

  public static boolean areUsedBy(TableSchema schema) {
    return schema.hasPrimaryKey() && schema.options().get(LayoutOptions.BUCKET) == -1;
  }

  /** Reads a whole hash index, and gives its checksum. Fails if it is damaged. */
  public static int verifyIndex(IndexEntry index, InputFile file) {
    return HashFiles.read(index, file, (chunk, length) -> {});
  }

  /**
   * The placement for a table with these hash indexes. What still holds of the last one is kept.
   */
  public Placement placeAmong(List<IndexEntry> stored) {
    Map<BinaryRow, Map<Integer, IndexEntry>> indexes = new HashMap<>();
    for (IndexEntry index : stored) {
      indexes.computeIfAbsent(index.partition(), p -> new TreeMap<>()).put(index.bucket(), index);
    }
    partitions.forEach(each -> each.present = indexes.getOrDefault(each.staged.value(), Map.of()));
    recheck(unsettled().stream().filter(each -> each.placement != null).toList());
    route(assign(unsettled()));
    List<Placement> parts =
        partitions.stream().map(each -> requireNonNull(each.placement)).toList();
    return new Placement(
        NewFiles.concat(parts.stream().map(Placement::files).toList()),
        parts.stream().flatMap(part -> part.indexes().stream()).toList());
  }

  /** Deletes the index files that were written for any placement, except those that are used. */
  public void discardIndexesExcept(List<IndexEntry> used) {
    Set<IndexEntry> kept = Set.copyOf(used);
    new HashFiles(target).discard(ownIndexes.stream().filter(i -> !kept.contains(i)).toList());
  }

  private List<Partition> unsettled() {
    return partitions.stream()
        .filter(each -> each.placement == null || !each.placedBy.equals(each.present))
        .toList();
  }

  private void recheck(List<Partition> stale) {
    run(
            "Check the buckets of new keys",
            stale,
            each ->
                each.staged.rechecks(
                    requireNonNull(each.placement).files(), each.present, each.changedBuckets()))
        .forEach(
            (each, results) -> {
              List<IndexEntry> indexes = new ArrayList<>();
              results.forEach(result -> indexes.addAll(result.indexes()));
              ownIndexes.addAll(indexes);
              if (!results.isEmpty() && results.stream().allMatch(Recheck.Result::holds)) {
                Placement earlier = requireNonNull(each.placement);
                Set<Integer> changed = each.changedBuckets();
                earlier.indexes().stream()
                    .filter(index -> !changed.contains(index.bucket()))
                    .forEach(indexes::add);
                each.settle(earlier.files(), indexes);
              }
            });
  }

  /** Gives the new indexes of the partitions whose records have yet to be moved. */
  private Map<Partition, List<IndexEntry>> assign(List<Partition> unplaced) {
    Map<Partition, List<IndexEntry>> unrouted = new LinkedHashMap<>();
    run("Find the buckets of new keys", unplaced, each -> each.staged.assignments(each.present))
        .forEach(
            (each, results) -> {
              List<IndexEntry> indexes =
                  results.stream().flatMap(result -> result.indexes().stream()).toList();
              ownIndexes.addAll(indexes);
              if (results.stream().allMatch(Assignment.Result::staysPut)) {
                each.settle(each.staged.staged(), indexes);
              } else if (each.staged.isSmall()) {
                settleMoved(each, results.get(0).routed(), indexes);
              } else {
                unrouted.put(each, indexes);
              }
            });
    return unrouted;
  }

  private void route(Map<Partition, List<IndexEntry>> newIndexes) {
    Function<Partition, List<? extends TaskRunner.Task<NewFiles>>> tasks =
        each -> {
          Map<Integer, IndexEntry> all = new TreeMap<>(each.present);
          requireNonNull(newIndexes.get(each)).forEach(index -> all.put(index.bucket(), index));
          List<IndexEntry> indexes = List.copyOf(all.values());
          return each.staged.routings().stream().map(routing -> routing.by(indexes)).toList();
        };
    run("Move new rows to their buckets", List.copyOf(newIndexes.keySet()), tasks)
        .forEach(
            (each, results) ->
                settleMoved(each, NewFiles.concat(results), requireNonNull(newIndexes.get(each))));
  }

  private void settleMoved(Partition partition, NewFiles files, List<IndexEntry> indexes) {
    onNewFiles.accept(files.all());
    partition.settle(files, indexes);
  }

  /** Runs the tasks of all these partitions as one job. */
  private <T> Map<Partition, List<T>> run(
      String description,
      List<Partition> chosen,
      Function<Partition, List<? extends TaskRunner.Task<T>>> tasksOf) {
    Map<Partition, List<T>> results = new LinkedHashMap<>();
    List<Partition> owners = new ArrayList<>();
    List<TaskRunner.Task<T>> tasks = new ArrayList<>();
    long bytes = 0;
    for (Partition each : chosen) {
      results.put(each, new ArrayList<>());
      tasks.addAll(tasksOf.apply(each));
      owners.addAll(Collections.nCopies(tasks.size() - owners.size(), each));
      bytes += each.bytesToRead();
    }
    List<T> all = tasks.isEmpty() ? List.of() : runner.forBytes(bytes).run(description, tasks);
    for (int i = 0; i < all.size(); i++) {
      requireNonNull(results.get(owners.get(i))).add(all.get(i));
    }
    return results;
  }

  private static final class Partition {
    /** Streaming an index is about this many times as fast as rewriting data. */
    private static final int INDEX_DISCOUNT = 16;

    private final StagedPartition staged;
    // Indexes by bucket: those of the base now, and those of the base of the placement.
    private Map<Integer, IndexEntry> present = Map.of();
    private Map<Integer, IndexEntry> placedBy = Map.of();
    private @Nullable Placement placement;

    Partition(StagedPartition staged) {
      this.staged = staged;
    }

    void settle(NewFiles files, List<IndexEntry> indexes) {
      placement = new Placement(files, indexes);
      placedBy = present;
    }

    Set<Integer> changedBuckets() {
      return Stream.concat(present.keySet().stream(), placedBy.keySet().stream())
          .filter(bucket -> !Objects.equals(present.get(bucket), placedBy.get(bucket)))
          .collect(Collectors.toSet());
    }

    long bytesToRead() {
      return TaskLimits.length(staged.staged().all())
          + present.values().stream().mapToLong(IndexEntry::length).sum() / INDEX_DISCOUNT;
    }
  }
}
