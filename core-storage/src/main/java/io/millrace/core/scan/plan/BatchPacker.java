package io.millrace.core.scan.plan;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.value.table.TableSchema;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;

/** Packs the sections of a micro-batch into splits without upsetting their order. */
public final class BatchPacker {
  private final LongFunction<TableSchema> schemasById;
  private final TableSchema schema;
  private final Comparator<Bucket> bucketOrder;

  BatchPacker(TableSchema schema, LongFunction<TableSchema> schemasById) {
    this.schema = schema;
    this.schemasById = schemasById;
    bucketOrder = Bucket.order(schema);
  }

  public ScanPlan asGiven(List<Section> sections, int parallelism) {
    return plan(sections, packer().pack(sections, parallelism));
  }

  /** All sections that can hold one key go to one split, in the order given. */
  public ScanPlan byKey(List<Section> sections, int parallelism) {
    return plan(
        sections, packer().packTogether(sections, homes(sections), bucketOrder, parallelism));
  }

  /**
   * Bucket by bucket, so that a log's rows have one order before and after its files are packed.
   */
  public ScanPlan byBucket(List<Section> byOffset, int parallelism) {
    return asGiven(
        byOffset.stream().sorted(Comparator.comparing(Section::bucket, bucketOrder)).toList(),
        parallelism);
  }

  private SplitPacker packer() {
    return new SplitPacker(schema.options(), BinaryRow.comparator(schema.keyFields()));
  }

  private ScanPlan plan(List<Section> sections, List<Split> splits) {
    return ScanPlan.of(sections, splits, schemasById, List.of(), 0);
  }

  /** A key stays in its bucket, unless an overwrite has given its partition other buckets. */
  private static Function<Section, Bucket> homes(List<Section> sections) {
    Map<BinaryRow, Integer> counts = new HashMap<>();
    Set<BinaryRow> reshaped = new HashSet<>();
    for (Section section : sections) {
      Bucket bucket = section.bucket();
      if (section.isComparison()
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
