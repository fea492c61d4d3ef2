package io.millrace.spark.source;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.BucketFunction;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.SplitOptions;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import io.millrace.spark.internal.Catalyst;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.read.HasPartitionKey;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.partitioning.KeyGroupedPartitioning;
import org.apache.spark.sql.connector.read.partitioning.Partitioning;

/**
 * That a scan's rows lie in buckets by one column, which spares Spark a shuffle before a join or an
 * aggregation on it. Spark then reads each bucket in one task.
 */
record Bucketing(Field key, int total, int occupied) {
  private static final String SPARK_USES_BUCKETS = "spark.sql.sources.v2.bucketing.enabled";

  /** Empty if the files do not bear it out, or if it would leave cores idle. */
  static Optional<Bucketing> of(
      TableVersion version, List<Field> columns, ScanPlan plan, int cores) {
    TableSchema schema = version.schema();
    List<Field> key = schema.bucketKeyFields();
    SplitOptions.ByBucket mode = schema.options().get(SplitOptions.BY_BUCKET);
    boolean applies =
        mode != SplitOptions.ByBucket.NEVER
            && !schema.options().get(SplitOptions.DEDICATED_GENERATION)
            && key.size() == 1
            && Field.indexOf(columns, key.get(0).id()) >= 0
            && BucketTransform.describes(key.get(0).atomicType())
            && schema.options().get(LayoutOptions.BUCKET_FUNCTION).equals("default")
            && Boolean.parseBoolean(SparkSession.active().conf().get(SPARK_USES_BUCKETS).strip())
            && BucketFunction.hasAlwaysHashedAlike(schema, version.table().schemas()::read);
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

  Partitioning partitioning() {
    return new KeyGroupedPartitioning(
        new Expression[] {Expressions.bucket(total, SparkTypes.quote(key.name()))}, occupied);
  }

  /** Divides a split into parts of one bucket number each. */
  static Stream<InputPartition> partitions(Split split) {
    return split.sections().stream()
        .collect(
            Collectors.groupingBy(
                each -> each.bucket().number(), TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(bucket -> new BucketPartition(new Split(bucket.getValue()), bucket.getKey()));
  }

  private record BucketPartition(Split split, int bucket)
      implements SplitPartition, HasPartitionKey {
    @Override
    public InternalRow partitionKey() {
      return Catalyst.rowOf(bucket);
    }
  }
}
