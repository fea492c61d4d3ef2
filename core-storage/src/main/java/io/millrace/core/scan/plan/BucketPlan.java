package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVector;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FilledColumns;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.metadata.TablePaths;
import io.millrace.core.value.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the files that a scan needs from one bucket, and arranges them in sections. */
public final class BucketPlan {
  private static final DataFile.ValueStats NO_STATS =
      new DataFile.ValueStats(RowStats.EMPTY, List.of());

  private final Location directory;
  private final List<PlannedFile> files = new ArrayList<>();
  private Bucket bucket;

  BucketPlan(Bucket bucket, TablePaths paths) {
    this.bucket = bucket;
    this.directory = paths.bucketDirectory(bucket);
  }

  /** The section of a file that is read by itself; none if it has no row left. */
  public static List<Section> alone(
      ManifestEntry entry, TablePaths paths, @Nullable DeletionVector vector) {
    BucketPlan plan = new BucketPlan(entry.bucket(), paths);
    plan.add(entry, true, vector);
    return plan.appendSections();
  }

  Bucket bucket() {
    return bucket;
  }

  void add(ManifestEntry entry, boolean mayMatch, @Nullable DeletionVector vector) {
    if (entry.bucket().total() != bucket.total()) {
      // No one count says which keys the bucket holds.
      bucket = new Bucket(bucket.partition(), bucket.number(), -1);
    }
    DataFile file = entry.file();
    // Tasks have no use for value statistics, which are most of an entry.
    DataFile slim =
        new DataFile(
            file.name(),
            file.length(),
            file.rowCount(),
            file.keys(),
            NO_STATS,
            file.schemaId(),
            file.level(),
            file.creationTime(),
            file.retractionCount(),
            file.source(),
            file.rare());
    FilledColumns filled = FilledColumns.of(file);
    if (!files.isEmpty() && files.get(files.size() - 1).filled().equals(filled)) {
      filled = files.get(files.size() - 1).filled();
    }
    PlannedFile planned =
        new PlannedFile(TablePaths.dataFile(directory, file), slim, filled, mayMatch, vector, null);
    if (!planned.liveRowCount().equals(OptionalLong.of(0))) {
      files.add(planned);
    }
  }

  /**
   * One for each file, in the order of writing. Only in an append table with buckets do sequence
   * numbers give that: a changelog file also holds old rows, with their old numbers.
   */
  List<Section> appendSections() {
    if (bucket.total() > 0
        && files.stream().allMatch(file -> file.keys().min().fieldCount() == 0)) {
      files.sort(Comparator.comparingLong(file -> file.keys().minSequence()));
    }
    return files.stream().map(file -> Section.whole(bucket, List.of(file))).toList();
  }

  /** Settled files merge only where they overlap a file that is not. */
  List<Section> keySections(Comparator<BinaryRow> order, MergeNeeds needs) {
    List<PlannedFile> unsettled =
        files.stream().filter(file -> !needs.isSettled(file.meta())).toList();
    KeySpans spans = new KeySpans(order, unsettled.size() < files.size() ? unsettled : List.of());
    List<List<PlannedFile>> groups = new ArrayList<>();
    List<PlannedFile> merged = new ArrayList<>();
    for (PlannedFile file : files) {
      if (!needs.isSettled(file.meta()) || spans.overlap(file)) {
        merged.add(file);
      } else if (file.mayMatch()) {
        groups.add(List.of(file));
      }
    }
    groups.addAll(needs.folds() ? foldedGroups(order, merged) : chosenGroups(order, merged));
    groups.sort(Comparator.comparing(group -> group.get(0).keys().min(), order));
    return groups.stream().map(group -> Section.whole(bucket, group)).toList();
  }

  /**
   * Where the engine chooses a stored record, every result comes from a file that may match.
   * Another file is needed only where it could hold a record that defeats such a one.
   */
  private static List<List<PlannedFile>> chosenGroups(
      Comparator<BinaryRow> order, List<PlannedFile> files) {
    List<PlannedFile> matching = files.stream().filter(PlannedFile::mayMatch).toList();
    List<PlannedFile> needed =
        matching.size() == files.size()
            ? files
            : files.stream().filter(new KeySpans(order, matching)::overlap).toList();
    return Sections.of(order, needed, PlannedFile::keys);
  }

  /** A folded row can match though none of its records does. */
  private static List<List<PlannedFile>> foldedGroups(
      Comparator<BinaryRow> order, List<PlannedFile> files) {
    return Sections.of(order, files, PlannedFile::keys).stream()
        .filter(group -> group.size() > 1 || group.get(0).mayMatch())
        .map(group -> group.stream().map(PlannedFile::asMatching).toList())
        .toList();
  }

  /** The keys that lie within the range of any of some files. */
  private static final class KeySpans {
    private final Comparator<BinaryRow> order;
    private final NavigableMap<BinaryRow, BinaryRow> lastKeyByFirst;

    KeySpans(Comparator<BinaryRow> order, List<PlannedFile> files) {
      this.order = order;
      this.lastKeyByFirst = new TreeMap<>(order);
      for (List<PlannedFile> group : Sections.of(order, files, PlannedFile::keys)) {
        lastKeyByFirst.put(
            group.get(0).keys().min(),
            group.stream().map(file -> file.keys().max()).max(order).orElseThrow());
      }
    }

    boolean overlap(PlannedFile file) {
      Map.Entry<BinaryRow, BinaryRow> span = lastKeyByFirst.floorEntry(file.keys().max());
      return span != null && order.compare(span.getValue(), file.keys().min()) >= 0;
    }
  }
}
