package io.millrace.core.scan.plan;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.ManifestStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.predicate.Predicate;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lists a snapshot's files and sections in the order of a stream. */
public record StreamPlanner(TableStore table) {
  public BatchPacker packer() {
    return new BatchPacker(table);
  }

  /** The files that a delta or a changelog adds: by partition and bucket, and then as written. */
  public List<ManifestEntry> added(Snapshot.ListFile list) {
    List<ManifestEntry> files = new ArrayList<>();
    ManifestStore manifests = table.manifests();
    manifests.read(
        manifests.readList(list),
        (kind, bucket) -> kind == ManifestEntry.Kind.ADD && bucket.number() >= 0,
        files::add);
    files.sort(Comparator.comparing(ManifestEntry::bucket, Bucket.order(table.schema())));
    return files;
  }

  /** A section for each file that may match. */
  public List<Section> eachAlone(List<ManifestEntry> files, Predicate filter) {
    return files.stream()
        .filter(new FileFilter(table, filter)::mayMatch)
        .flatMap(entry -> BucketPlan.alone(entry, table.paths(), null).stream())
        .toList();
  }

  public List<Section> inPartitions(List<Section> sections, Predicate filter) {
    PartitionFilter partitions = PartitionFilter.of(table.schema(), filter);
    return sections.stream()
        .filter(section -> partitions.matches(section.bucket().partition()))
        .toList();
  }

  /** The merged rows of a snapshot's files from a level up. */
  public ScanPlan state(
      Snapshot snapshot, int lowestLevel, Predicate filter, int parallelism, TaskRunner runner) {
    return new ScanPlanner(table, lowestLevel, true).plan(snapshot, filter, parallelism, runner);
  }

  /**
   * The sections of that state, by partition and bucket. They stay in their splits, packed or not.
   */
  public List<Section> sections(Snapshot snapshot, int lowestLevel, TaskRunner runner) {
    ScanPlan plan =
        new ScanPlanner(table, lowestLevel, false).plan(snapshot, Predicate.always(), 1, runner);
    Map<Bucket, Bucket> shared = new HashMap<>();
    List<Place> places = new ArrayList<>();
    for (Split split : plan.splits()) {
      List<Section> sections = split.sections();
      for (int i = 0; i < sections.size(); i++) {
        places.add(
            new Place(
                shared.computeIfAbsent(sections.get(i).bucket(), bucket -> bucket), split, i));
      }
    }
    places.sort(Comparator.comparing(Place::bucket, Bucket.order(table.schema())));
    return new AbstractList<>() {
      @Override
      public Section get(int index) {
        Place place = places.get(index);
        return place.split().sections().get(place.index());
      }

      @Override
      public int size() {
        return places.size();
      }
    };
  }

  private record Place(Bucket bucket, Split split, int index) {}
}
