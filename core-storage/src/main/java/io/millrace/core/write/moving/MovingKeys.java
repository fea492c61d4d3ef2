package io.millrace.core.write.moving;

import static java.util.Objects.requireNonNull;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.DynamicBucketOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.write.NewFiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Places one write of a table whose keys can change their partition. Its tasks have staged their
 * files by {@linkplain KeyScopes scope}, so that a key's rows have met whichever partitions they
 * name. No index tells where a key is: the key columns of the stored files do, and so a placement
 * holds only for the snapshot that it was made on.
 */
public final class MovingKeys {
  private final TableStore target;
  private final NewFiles staged;
  private final long sequence;
  private final TaskRunner runner;
  private final Consumer<List<ManifestEntry>> onNewFiles;
  private final KeyScopes scopes;
  private final Comparator<BinaryRow> keyOrder;
  private List<ManifestEntry> vacated = List.of();
  private @Nullable List<Share> shares;
  private @Nullable Snapshot placedOn;
  private @Nullable State lastState;

  /**
   * Prepares to place the files.
   *
   * @param sequence the number of their records
   * @param onNewFiles takes charge of the data and changelog files that are written
   */
  public MovingKeys(
      TableStore target,
      NewFiles staged,
      long sequence,
      TaskRunner runner,
      Consumer<List<ManifestEntry>> onNewFiles) {
    this.target = target;
    this.staged = staged;
    this.sequence = sequence;
    this.runner = runner;
    this.onNewFiles = onNewFiles;
    scopes = new KeyScopes(target);
    keyOrder = BinaryRow.comparator(target.schema().keyFields());
  }

  /** Whether a write's files have yet to be given their partitions. */
  public static boolean areStaged(TableSchema schema, NewFiles files) {
    return files.all().stream()
        .anyMatch(entry -> entry.bucket().isStaged(schema.partitionKeys().size()));
  }

  /**
   * Says, before the first placement, that the same commit erases every stored record of the keys
   * in these staged files.
   */
  public void vacate(List<ManifestEntry> keys) {
    vacated = keys;
  }

  /** The files of the last placement. */
  public NewFiles placed() {
    return NewFiles.concat(
        Stream.ofNullable(shares)
            .flatMap(List::stream)
            .flatMap(share -> Stream.ofNullable(share.files))
            .toList());
  }

  /**
   * The data files that must go with those, since rivals have put some of the keys elsewhere. They
   * share no key with the others of their buckets. Were they merged with those, each attempt would
   * take as long as the first.
   */
  public List<ManifestEntry> lateDeletes() {
    return Stream.ofNullable(shares)
        .flatMap(List::stream)
        .flatMap(share -> share.lateDeletes.stream())
        .toList();
  }

  /**
   * The files to add to a snapshot, or to an empty table. What still holds of the last placement is
   * kept.
   *
   * @param touchedSince the files whose rows the commits after a snapshot and up to {@code base}
   *     have changed, if those are all known
   */
  public NewFiles placeOn(
      @Nullable Snapshot base,
      Function<@Nullable Snapshot, Optional<List<ManifestEntry>>> touchedSince) {
    List<Share> all = shares();

    List<Share> done = all.stream().filter(share -> share.files != null).toList();
    if (!done.isEmpty() && !Objects.equals(base, placedOn)) {
      touchedSince
          .apply(placedOn)
          .ifPresentOrElse(
              touched -> recheck(done, touched, base),
              () -> done.forEach(share -> share.files = null));
    }
    placedOn = base;
    List<Share> open = all.stream().filter(share -> share.files == null).toList();
    if (!open.isEmpty()) {
      place(open, stateOf(base));
    }
    return placed();
  }

  private List<Share> shares() {
    if (shares == null) {
      Map<BinaryRow, NewFiles> erased = new NewFiles(vacated, List.of()).byPartition();
      List<Share> all = new ArrayList<>();
      staged
          .byPartition()
          .forEach(
              (scope, files) ->
                  KeySpan.of(
                          target,
                          files,
                          erased.getOrDefault(scope, NewFiles.NONE).data(),
                          runner.parallelism())
                      .forEach(span -> all.add(new Share(span))));
      shares = all;
    }
    return shares;
  }

  private State stateOf(@Nullable Snapshot snapshot) {
    if (lastState == null || !Objects.equals(lastState.snapshot, snapshot)) {
      lastState = new State(snapshot);
    }
    return lastState;
  }

  private void place(List<Share> open, State state) {
    List<SpanPlacement> placements =
        open.stream()
            .map(
                share ->
                    new SpanPlacement(
                        share.span,
                        state.holders(share.span),
                        state.sizes.getOrDefault(share.span.scope(), Map.of()),
                        sequence))
            .toList();
    TaskRunner sized = runner.forBytes(placements.stream().mapToLong(SpanPlacement::bytes).sum());
    List<Map<BinaryRow, Long>> arrivals =
        mayOverfill(open)
            ? sized.run(
                "Count the new keys of " + target.name(),
                placements.stream()
                    .<TaskRunner.Task<Map<BinaryRow, Long>>>map(each -> each::survey)
                    .toList())
            : Collections.nCopies(open.size(), Map.of());
    Map<BinaryRow, Long> taken = new HashMap<>();
    List<TaskRunner.Task<NewFiles>> tasks = new ArrayList<>();
    for (int i = 0; i < open.size(); i++) {
      SpanPlacement placement = placements.get(i);
      Map<BinaryRow, Long> byOthers = new HashMap<>();
      arrivals
          .get(i)
          .forEach(
              (partition, count) ->
                  byOthers.put(partition, taken.merge(partition, count, Long::sum) - count));
      tasks.add(() -> placement.place(byOthers));
    }
    List<NewFiles> results =
        sized.run("Move new rows to their partitions in " + target.name(), tasks);
    for (int i = 0; i < open.size(); i++) {
      onNewFiles.accept(results.get(i).all());
      open.get(i).files = results.get(i);
      open.get(i).lateDeletes.clear();
    }
  }

  /**
   * Tasks that do not know of each other take the same vacancies. That is borne while it at most
   * doubles a bucket.
   */
  private boolean mayOverfill(List<Share> open) {
    return open.stream().map(share -> share.span.scope()).distinct().count() < open.size()
        && staged.data().stream().mapToLong(entry -> entry.file().rowCount()).sum()
            > target.options().get(DynamicBucketOptions.TARGET_KEYS);
  }

  private void recheck(List<Share> done, List<ManifestEntry> touched, @Nullable Snapshot base) {
    Set<String> names = new HashSet<>();
    Map<BinaryRow, List<ManifestEntry>> byScope =
        touched.stream()
            .filter(entry -> names.add(entry.file().name()))
            .collect(Collectors.groupingBy(entry -> scopes.of(entry.bucket().partition())));
    List<Share> doubted = new ArrayList<>();
    List<SpanRecheck> tasks = new ArrayList<>();
    for (Share share : done) {
      List<ManifestEntry> near = near(share.span, byScope);
      if (!near.isEmpty()) {
        doubted.add(share);
        tasks.add(
            new SpanRecheck(
                share.span,
                SearchedFiles.of(target, near, DeletionVectors.NONE),
                stateOf(base).holders(share.span),
                SearchedFiles.of(
                    target,
                    Stream.concat(
                            requireNonNull(share.files).data().stream(), share.lateDeletes.stream())
                        .toList(),
                    DeletionVectors.NONE),
                sequence));
      }
    }
    List<SpanRecheck.Result> results =
        runner
            .forBytes(tasks.stream().mapToLong(SpanRecheck::bytes).sum())
            .run("Check the partitions of new keys in " + target.name(), tasks);
    for (int i = 0; i < doubted.size(); i++) {
      Share share = doubted.get(i);
      SpanRecheck.Result result = results.get(i);
      onNewFiles.accept(result.deletes().all());
      share.lateDeletes.addAll(result.deletes().data());
      share.files =
          result.holds()
              ? NewFiles.concat(
                  List.of(
                      requireNonNull(share.files),
                      new NewFiles(List.of(), result.deletes().changelog())))
              : null;
    }
  }

  private List<ManifestEntry> near(KeySpan span, Map<BinaryRow, List<ManifestEntry>> byScope) {
    return byScope.getOrDefault(span.scope(), List.of()).stream()
        .filter(entry -> span.mayBeIn(entry.file(), keyOrder))
        .toList();
  }

  /** A span, and its files once it is placed. */
  private static final class Share {
    final KeySpan span;
    @Nullable NewFiles files;
    final List<ManifestEntry> lateDeletes = new ArrayList<>();

    Share(KeySpan span) {
      this.span = span;
    }
  }

  /** What a snapshot has in the write's scopes. */
  private final class State {
    // By scope: the files whose key ranges meet the write's, and each partition's keys by bucket.
    final Map<BinaryRow, List<ManifestEntry>> files = new HashMap<>();
    final Map<BinaryRow, Map<BinaryRow, long[]>> sizes = new HashMap<>();
    final DeletionVectors vectors;
    final @Nullable Snapshot snapshot;

    State(@Nullable Snapshot snapshot) {
      this.snapshot = snapshot;
      vectors = snapshot == null ? DeletionVectors.NONE : target.vectors(snapshot);
      Map<BinaryRow, List<KeySpan>> spans =
          shares().stream().map(share -> share.span).collect(Collectors.groupingBy(KeySpan::scope));
      if (snapshot != null) {
        scopes.forEachLive(
            snapshot,
            spans.keySet(),
            entry -> {
              BinaryRow scope = scopes.of(entry.bucket().partition());
              count(entry, sizes.computeIfAbsent(scope, each -> new HashMap<>()));
              if (requireNonNull(spans.get(scope)).stream()
                  .anyMatch(span -> span.mayBeIn(entry.file(), keyOrder))) {
                files.computeIfAbsent(scope, each -> new ArrayList<>()).add(entry);
              }
            });
      }
    }

    SearchedFiles holders(KeySpan span) {
      return SearchedFiles.of(target, near(span, files), vectors);
    }

    /** Until a compaction, a key that was updated counts more than once. */
    private void count(ManifestEntry entry, Map<BinaryRow, long[]> byPartition) {
      DataFile file = entry.file();
      int bucket = entry.bucket().number();
      long[] known = byPartition.getOrDefault(entry.bucket().partition(), new long[0]);
      long[] grown = bucket < known.length ? known : Arrays.copyOf(known, bucket + 1);
      long masked = vectors.find(file).map(vector -> vector.cardinality().orElse(0)).orElse(0L);
      grown[bucket] +=
          file.rowCount() - masked - 2 * Objects.requireNonNullElse(file.retractionCount(), 0L);
      byPartition.put(entry.bucket().partition(), grown);
    }
  }
}
