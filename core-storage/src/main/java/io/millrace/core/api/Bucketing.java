package io.millrace.core.api;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.BucketFunction;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.SplitOptions;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.FlatVector;
import java.util.List;
import java.util.Optional;

/**
 * That a scan's rows lie in buckets by one column, which spares a shuffle before a join or an
 * aggregation on it, provided that each bucket is read in one task.
 */
public record Bucketing(Field key, int total, int occupied) {
  /** Empty if the files do not bear it out, or if it would leave cores idle. */
  public static Optional<Bucketing> of(Version version, PlannedScan scan, int cores) {
    ScanPlan plan = scan.plan;
    TableSchema schema = version.schema();
    List<Field> key = schema.bucketKeyFields();
    SplitOptions.ByBucket mode = schema.options().get(SplitOptions.BY_BUCKET);
    boolean applies =
        mode != SplitOptions.ByBucket.NEVER
            && !schema.options().get(SplitOptions.DEDICATED_GENERATION)
            && key.size() == 1
            && Field.indexOf(scan.spec.columns(), key.get(0).id()) >= 0
            && hashesEqualValuesAlike(key.get(0).atomicType())
            && schema.options().get(LayoutOptions.BUCKET_FUNCTION).equals("default")
            && BucketFunction.hasAlwaysHashedAlike(schema, version.version.table().schemas()::read);
    if (!applies) {
      return Optional.empty();
    }
    // The count comes from the files: old partitions keep theirs when the option changes.
    List<Bucket> buckets =
        plan.splits().stream()
            .flatMap(split -> split.sections().stream())
            .map(Section::bucket)
            .toList();
    int[] totals = buckets.stream().mapToInt(Bucket::total).distinct().toArray();
    int occupied = (int) buckets.stream().mapToInt(Bucket::number).distinct().count();
    boolean fillsCores = occupied >= Math.min(cores, plan.splits().size());
    return totals.length == 1
            && totals[0] > 0
            && (fillsCores || mode == SplitOptions.ByBucket.ALWAYS)
        ? Optional.of(new Bucketing(key.get(0), totals[0], occupied))
        : Optional.empty();
  }

  /** The function of those buckets, for a key of one column. It is not thread-safe. */
  public static Hash hashOf(Field key) {
    BucketFunction function = BucketFunction.hashing(List.of(key));
    int[] bucket = new int[1];
    return (column, total) -> {
      function.assign(column, 1, total, bucket);
      return bucket[0];
    };
  }

  /** Whether keys of this stored type are in the same bucket whenever SQL finds them equal. */
  private static boolean hashesEqualValuesAlike(AtomicType type) {
    return !type.kind().isFloatingPoint()
        && (!type.kind().isTimestamp()
            || type.precision() == AtomicType.MAX_LONG_TIMESTAMP_PRECISION);
  }

  /** Gives the bucket of a column's first row. */
  public interface Hash {
    int bucket(FlatVector[] key, int total);
  }
}
