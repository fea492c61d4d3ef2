package io.millrace.core.scan.plan;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.store.TableStore;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Packs the sections of a micro-batch into splits without upsetting their order. */
public record BatchPacker(TableStore table) {
  public ScanPlan asGiven(List<Section> sections, int parallelism) {
    return plan(sections, packer().pack(sections, parallelism));
  }

  /** All sections that can hold one key go to one split, in the order given. */
  public ScanPlan byKey(List<Section> sections, int parallelism) {
    return plan(
        sections,
        packer()
            .packTogether(sections, homes(sections), Bucket.order(table.schema()), parallelism));
  }

  /**
   * Bucket by bucket, so that a log's rows have one order before and after its files are packed.
   */
  public ScanPlan byBucket(List<Section> byOffset, int parallelism) {
    return asGiven(
        byOffset.stream()
            .sorted(Comparator.comparing(Section::bucket, Bucket.order(table.schema())))
            .toList(),
        parallelism);
  }

  private SplitPacker packer() {
    return new SplitPacker(table.schema(), true, false);
  }

  private ScanPlan plan(List<Section> sections, List<Split> splits) {
    return ScanPlan.of(table, sections, splits, List.of(), null);
  }

  /**
   * A key stays in its bucket, unless it changes its partition, or an overwrite that one's buckets.
   */
  private Function<Section, Bucket> homes(List<Section> sections) {
    if (table.schema().keysMove()) {
      return section -> sections.get(0).bucket();
    }
    Map<BinaryRow, Integer> counts = new HashMap<>();
    Set<BinaryRow> reshaped = new HashSet<>();
    for (Section section : sections) {
      Bucket bucket = section.bucket();
      if ((bucket.total() <= 0 && !section.filesOn(PlannedFile.Side.BEFORE).isEmpty())
          || counts.computeIfAbsent(bucket.partition(), partition -> bucket.total())
              != bucket.total()) {
        reshaped.add(bucket.partition());
      }
    }
    return section ->
        reshaped.contains(section.bucket().partition())
            ? new Bucket(section.bucket().partition(), 0, 1)
            : section.bucket();
  }
}
