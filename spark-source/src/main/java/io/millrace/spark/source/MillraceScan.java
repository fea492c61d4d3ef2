package io.millrace.spark.source;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.plan.ScanPlan;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.table.Records;
import io.millrace.core.table.TableVersion;
import io.millrace.core.types.Field;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A columnar batch scan of one snapshot. It plans its files once, when first asked. */
final class MillraceScan implements Batch, SupportsReportStatistics {
  private final TableVersion version;
  private final List<Field> columns;
  private final Predicate filter;
  private final List<Expression> conditions;
  private final SparkSession spark = SparkSession.active();
  private final int parallelism = spark.sparkContext().defaultParallelism();
  private @Nullable ScanPlan plan;

  /** The {@code conditions} are what {@code filter} was made from, and are only shown. */
  MillraceScan(
      TableVersion version,
      List<Field> columns,
      Predicate filter,
      List<? extends Expression> conditions) {
    this.version = version;
    this.columns = columns;
    this.filter = filter;
    this.conditions = List.copyOf(conditions);
  }

  @Override
  public StructType readSchema() {
    return SparkTypes.toSpark(columns);
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return plan().splits().stream().map(SplitPartition::new).toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new SplitReaderFactory(version.readSpec(plan(), columns, filter), columns);
  }

  @Override
  public Statistics estimateStatistics() {
    return new Estimate(
        OptionalLong.of(plan().decodedBytes(columns)), OptionalLong.of(plan().rowCount()));
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return Stream.of(ScanMetric.values()).map(ScanMetric::declare).toArray(CustomMetric[]::new);
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return new CustomTaskMetric[] {
      ScanMetric.FILES_READ.report(plan().filesRead()),
      ScanMetric.FILES_SKIPPED.report(plan().filesSkipped()),
      ScanMetric.ROWS_IN_SKIPPED_FILES.report(plan().rowsSkipped()),
      ScanMetric.FILE_BYTES.report(plan().bytes())
    };
  }

  @Override
  public String description() {
    Snapshot snapshot = version.snapshot();
    return "MillraceScan Snapshot: %s, Columns: %s, PushedFilters: %s"
        .formatted(
            (snapshot == null ? "none" : snapshot.id())
                + (version.records().equals(Records.STATE) ? "" : " (" + version.records() + ")"),
            Stream.of(readSchema().fields()).map(MillraceScan::describe).toList(),
            conditions.stream().map(Expression::describe).toList());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MillraceScan that
        && version.hasSameRecords(that.version)
        && columns.equals(that.columns)
        && filter.equals(that.filter);
  }

  @Override
  public int hashCode() {
    return Objects.hash(version.table().location(), version.snapshot(), columns);
  }

  private synchronized ScanPlan plan() {
    if (plan == null) {
      plan = version.plan(filter, parallelism, new SparkTaskRunner(spark));
    }
    return plan;
  }

  private static String describe(StructField column) {
    return column.name() + ":" + column.dataType().catalogString();
  }

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}
}
