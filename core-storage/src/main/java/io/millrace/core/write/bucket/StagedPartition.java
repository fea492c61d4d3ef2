package io.millrace.core.write.bucket;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.SectionCutter;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.store.TableStore;
import io.millrace.core.write.NewFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One partition's share of a write, as the tasks that can place it. */
record StagedPartition(
    TableStore target, Limits limits, BinaryRow value, NewFiles staged, long sequence) {

  /** Whether a single task both assigns and routes. */
  boolean isSmall() {
    return limits.tasksFor(staged.all()) == 1;
  }

  List<Assignment> assignments(Map<Integer, IndexEntry> indexes) {
    List<ManifestEntry> files = staged.all();
    long rows = Limits.rowCount(staged.data());
    int shares = Limits.partsOf(rows, limits.hashes());
    int lanes = Allocator.lanes(target.schema().options(), rows, shares);
    int tasks = Math.min(shares, lanes);
    List<Routing> routings = isSmall() ? routings() : List.of();
    List<Assignment> assignments = new ArrayList<>();
    for (int task = 0; task < tasks; task++) {
      HashRange range =
          HashRange.ALL.parts(task * lanes / tasks, (task + 1) * lanes / tasks, lanes);
      int passes = Limits.partsOf(range.shareOf(rows), limits.hashes());
      assignments.add(
          new Assignment(target, value, files, indexes, lanes, range, passes, routings));
    }
    return assignments;
  }

  /** Data is divided by key, so that each bucket's files form one run, and a changelog by file. */
  List<Routing> routings() {
    Bucket bucket = new Bucket(value, 0, -1);
    List<DataFile> data = staged.data().stream().map(ManifestEntry::file).toList();
    List<Routing> routings = new ArrayList<>();
    for (List<List<DataFile>> group :
        limits.group(
            Sections.of(target.schema().keyFields(), data),
            files -> files.stream().mapToLong(DataFile::rowCount).sum(),
            files -> files.stream().mapToLong(DataFile::length).sum())) {
      List<Section> sections =
          group.stream().map(files -> StagedFiles.section(target, bucket, files)).toList();
      int pieces =
          limits.tasksFor(
              group.get(0).stream().map(file -> ManifestEntry.add(bucket, file)).toList());
      if (pieces == 1) {
        routings.add(new Routing(target, sections, sequence));
      } else {
        new SectionCutter(BinaryRow.comparator(target.schema().keyFields()))
            .cut(
                sections.get(0),
                IntStream.range(1, pieces).mapToObj(i -> (double) i / pieces).toList())
            .forEach(piece -> routings.add(new Routing(target, List.of(piece), sequence)));
      }
    }
    List<DataFile> changelog = staged.changelog().stream().map(ManifestEntry::file).toList();
    for (List<DataFile> group : limits.group(changelog, DataFile::rowCount, DataFile::length)) {
      List<Section> sections =
          group.stream().map(file -> StagedFiles.section(target, bucket, List.of(file))).toList();
      routings.add(new Routing(target, sections, null));
    }
    return routings;
  }

  /** The tasks that check earlier placed files; none if a bucket has too many keys for that. */
  List<Recheck> rechecks(NewFiles placed, Map<Integer, IndexEntry> indexes, Set<Integer> changed) {
    List<List<ManifestEntry>> buckets =
        List.copyOf(
            placed.all().stream().collect(Collectors.groupingBy(ManifestEntry::bucket)).values());
    if (buckets.stream().anyMatch(files -> Limits.rowCount(files) > 2 * limits.hashes())) {
      return List.of();
    }
    return limits.group(buckets, Limits::rowCount, files -> 0).stream()
        .map(group -> group.stream().flatMap(List::stream).toList())
        .map(files -> new Recheck(target, files, indexes, changed))
        .toList();
  }
}
