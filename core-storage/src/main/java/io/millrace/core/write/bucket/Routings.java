package io.millrace.core.write.bucket;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.IndexEntry;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.SectionCutter;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.store.TableStore;
import io.millrace.core.write.NewFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Divides the moving of a partition's new records among tasks. */
record Routings(
    TableStore target, TaskLimits limits, List<IndexEntry> indexes, Allocation allocation) {

  /**
   * For files that have all the write's records of their keys, which can therefore be merged. Data
   * is divided by key, so that each bucket gets one run, and a changelog by file.
   */
  List<Routing> merging(NewFiles files, long sequence) {
    List<List<Section>> stretches = new ArrayList<>();
    for (List<Section> group :
        groups(Sections.merging(target, files.data(), DeletionVectors.NONE))) {
      int pieces = limits.tasksFor(group.get(0).rowCount(), group.get(0).length());
      if (pieces == 1) {
        stretches.add(group);
      } else {
        new SectionCutter(target.schema())
            .cut(
                group.get(0),
                IntStream.range(1, pieces).mapToObj(i -> (double) i / pieces).toList())
            .forEach(piece -> stretches.add(List.of(piece)));
      }
    }
    return Stream.concat(
            stretches.stream()
                .map(each -> new Routing(target, each, false, sequence, indexes, allocation, null)),
            groups(Sections.eachAlone(target, files.changelog())).stream()
                .map(each -> new Routing(target, each, true, null, indexes, allocation, null)))
        .toList();
  }

  /** For one file, whose records keep their numbers. It stays as it is if none has to move. */
  Routing ofFile(ManifestEntry file, boolean isChangelog) {
    return new Routing(
        target,
        Sections.eachAlone(target, List.of(file)),
        isChangelog,
        null,
        indexes,
        allocation,
        file);
  }

  private List<List<Section>> groups(List<Section> sections) {
    return limits.group(sections, Section::rowCount, Section::length);
  }
}
