package io.millrace.core.plan;

import io.millrace.core.fs.Location;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.metadata.TablePaths;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Gathers the files that a scan needs from one bucket, and arranges them in sections. */
final class BucketPlan {
  private static final DataFile.ValueStats NO_STATS =
      new DataFile.ValueStats(RowStats.EMPTY, List.of());

  private final Bucket bucket;
  private final Location directory;
  private final List<PlannedFile> files = new ArrayList<>();

  BucketPlan(Bucket bucket, TablePaths paths) {
    this.bucket = bucket;
    this.directory = paths.bucketDirectory(bucket);
  }

  void add(DataFile file, boolean mayMatch) {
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
    files.add(new PlannedFile(TablePaths.dataFile(directory, file), slim, mayMatch));
  }

  /** One for each file, in the order of writing. Without buckets, sequence numbers mean nothing. */
  List<Section> appendSections() {
    if (bucket.total() > 0) {
      files.sort(Comparator.comparingLong(file -> keys(file).minSequence()));
    }
    return files.stream().map(file -> Section.whole(bucket, List.of(file))).toList();
  }

  List<Section> keySections(Comparator<BinaryRow> order) {
    return Sections.of(order, neededForMerge(order), BucketPlan::keys).stream()
        .map(overlapping -> Section.whole(bucket, overlapping))
        .toList();
  }

  /**
   * Under deduplication every result is a stored record, so it comes from a file that may match.
   * Another file is needed only where it could hold a newer version of such a record's key.
   */
  private List<PlannedFile> neededForMerge(Comparator<BinaryRow> order) {
    List<PlannedFile> matching = files.stream().filter(PlannedFile::mayMatch).toList();
    if (matching.size() == files.size()) {
      return files;
    }
    NavigableMap<BinaryRow, BinaryRow> matchingRanges = new TreeMap<>(order);
    for (List<PlannedFile> group : Sections.of(order, matching, BucketPlan::keys)) {
      matchingRanges.put(
          keys(group.get(0)).min(),
          group.stream().map(file -> keys(file).max()).max(order).orElseThrow());
    }
    return files.stream()
        .filter(
            file -> {
              Map.Entry<BinaryRow, BinaryRow> range = matchingRanges.floorEntry(keys(file).max());
              return range != null && order.compare(range.getValue(), keys(file).min()) >= 0;
            })
        .toList();
  }

  private static DataFile.Keys keys(PlannedFile file) {
    return file.meta().keys();
  }
}
