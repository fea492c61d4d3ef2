package io.millrace.core.write.bucket;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.BinaryRow;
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
    TableStore target, TaskLimits limits, BinaryRow value, NewFiles staged, long sequence) {

  /** Whether a single task both assigns and routes. */
  boolean isSmall() {
    return limits.tasksFor(TaskLimits.rowCount(staged.all()), TaskLimits.length(staged.all())) == 1;
  }

  List<Assignment> assignments(Map<Integer, IndexEntry> indexes) {
    List<ManifestEntry> files = staged.all();
    long rows = TaskLimits.rowCount(staged.data());
    int shares = TaskLimits.partsOf(rows, limits.hashes());
    int lanes = Allocator.lanes(target.schema().options(), rows, shares);
    int tasks = Math.min(shares, lanes);
    List<Routing> routings = isSmall() ? routings() : List.of();
    List<Assignment> assignments = new ArrayList<>();
    for (int task = 0; task < tasks; task++) {
      HashRange range =
          HashRange.ALL.parts(task * lanes / tasks, (task + 1) * lanes / tasks, lanes);
      int passes = TaskLimits.partsOf(range.shareOf(rows), limits.hashes());
      assignments.add(
          new Assignment(target, value, files, indexes, lanes, range, passes, routings));
    }
    return assignments;
  }

  /** Data is divided by key, so that each bucket's files form one run, and a changelog by file. */
  List<Routing> routings() {
    List<Routing> routings = new ArrayList<>();
    for (List<Section> group :
        groups(Sections.merging(target, staged.data(), DeletionVectors.NONE))) {
      int pieces = limits.tasksFor(group.get(0).rowCount(), group.get(0).length());
      if (pieces == 1) {
        routings.add(new Routing(target, group, sequence));
      } else {
        new SectionCutter(target.schema())
            .cut(
                group.get(0),
                IntStream.range(1, pieces).mapToObj(i -> (double) i / pieces).toList())
            .forEach(piece -> routings.add(new Routing(target, List.of(piece), sequence)));
      }
    }
    groups(Sections.eachAlone(target, staged.changelog()))
        .forEach(group -> routings.add(new Routing(target, group, null)));
    return routings;
  }

  private List<List<Section>> groups(List<Section> sections) {
    return limits.group(sections, Section::rowCount, Section::length);
  }

  /** The tasks that check earlier placed files; none if a bucket has too many keys for that. */
  List<Recheck> rechecks(NewFiles placed, Map<Integer, IndexEntry> indexes, Set<Integer> changed) {
    List<List<ManifestEntry>> buckets =
        List.copyOf(
            placed.all().stream().collect(Collectors.groupingBy(ManifestEntry::bucket)).values());
    if (buckets.stream().anyMatch(files -> TaskLimits.rowCount(files) > 2 * limits.hashes())) {
      return List.of();
    }
    return limits.group(buckets, TaskLimits::rowCount, files -> 0).stream()
        .map(group -> group.stream().flatMap(List::stream).toList())
        .map(files -> new Recheck(target, files, indexes, changed))
        .toList();
  }
}
