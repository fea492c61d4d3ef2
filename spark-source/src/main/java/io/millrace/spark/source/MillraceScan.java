package io.millrace.spark.source;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.Split;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.Records;
import io.millrace.core.version.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportPartitioning;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.partitioning.Partitioning;
import org.apache.spark.sql.connector.read.partitioning.UnknownPartitioning;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A columnar batch scan of one snapshot. It plans its files once, when first asked. */
final class MillraceScan
    implements Batch,
        SupportsReportStatistics,
        SupportsReportPartitioning,
        SupportsRuntimeV2Filtering,
        ScannedRows.Provider {
  private final TableVersion version;
  private final List<Field> columns;
  private final Predicate filter;
  private final ScannedRows scanned;
  private final SparkSession spark = SparkSession.active();
  private final int parallelism = spark.sparkContext().defaultParallelism();
  private final OptionalInt limit;
  private @Nullable Planned planned;
  private @Nullable ScanPlan narrowedAtRuntime;
  // Spark may copy a scan to several places of a plan, and filter it for only one. So a narrowed
  // plan goes to the thread that asked for it, which calls toBatch next, and to nobody else.
  private final Map<Thread, ScanPlan> awaited = new HashMap<>();

  /** The conditions of {@code scanned} are what {@code filter} was made from. */
  MillraceScan(ScannedRows scanned, List<Field> columns, Predicate filter, OptionalInt limit) {
    this.scanned = scanned;
    this.version = scanned.version();
    this.columns = columns;
    this.filter = filter;
    this.limit = limit;
  }

  @Override
  public ScannedRows scanned() {
    return scanned;
  }

  @Override
  public StructType readSchema() {
    return SparkTypes.toSpark(columns);
  }

  @Override
  public synchronized Batch toBatch() {
    ScanPlan narrowed = awaited.remove(Thread.currentThread());
    return narrowed == null ? this : new Narrowed(narrowed);
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return partitions(plan());
  }

  private InputPartition[] partitions(ScanPlan plan) {
    Stream<Split> splits = plan.splits().stream();
    return (planned().bucketing().isPresent()
            ? splits.flatMap(Bucketing::partitions)
            : splits.<InputPartition>map(SplitPartition.Plain::new))
        .toArray(InputPartition[]::new);
  }

  @Override
  public Partitioning outputPartitioning() {
    return planned()
        .bucketing()
        .map(Bucketing::partitioning)
        .orElseGet(() -> new UnknownPartitioning(plan().splits().size()));
  }

  @Override
  public NamedReference[] filterAttributes() {
    return version.schema().partitionFields().stream()
        .filter(column -> limit.isEmpty() && Field.indexOf(columns, column.id()) >= 0)
        .map(column -> Expressions.column(SparkTypes.quote(column.name())))
        .toArray(NamedReference[]::new);
  }

  /** Plans again, for the partitions that the other side of a join has turned out to have. */
  @Override
  public synchronized void filter(
      org.apache.spark.sql.connector.expressions.filter.Predicate[] runtime) {
    List<Predicate> conjuncts = new ArrayList<>(List.of(filter));
    Stream.of(runtime)
        .forEach(each -> conjuncts.add(TranslatedFilter.of(each, version).predicate()));
    narrowedAtRuntime = planFor(Predicate.and(conjuncts));
    awaited.put(Thread.currentThread(), narrowedAtRuntime);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return SplitReaderFactory.of(version.readSpec(plan(), columns, filter));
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
  public synchronized CustomTaskMetric[] reportDriverMetrics() {
    ScanPlan plan = narrowedAtRuntime != null ? narrowedAtRuntime : plan();
    return new CustomTaskMetric[] {
      ScanMetric.FILES_READ.report(plan.filesRead()),
      ScanMetric.FILES_SKIPPED.report(plan.filesSkipped()),
      ScanMetric.ROWS_IN_SKIPPED_FILES.report(plan.rowsSkipped()),
      ScanMetric.FILE_BYTES.report(plan.bytes())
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
            scanned.conditions().stream().map(Expression::describe).toList());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MillraceScan that
        && version.hasSameRecords(that.version)
        && columns.equals(that.columns)
        && filter.equals(that.filter)
        && limit.equals(that.limit);
  }

  @Override
  public int hashCode() {
    return Objects.hash(version.table().location(), version.snapshot(), columns);
  }

  private ScanPlan plan() {
    return planned().plan();
  }

  private synchronized Planned planned() {
    if (planned == null) {
      ScanPlan plan = planFor(filter);
      planned =
          limit.isPresent()
              ? new Planned(plan.limitedTo(limit.getAsInt()), Optional.empty())
              : new Planned(plan, Bucketing.of(version, columns, plan, parallelism));
    }
    return planned;
  }

  private ScanPlan planFor(Predicate rows) {
    return QueryStops.call(
        () -> version.splitFor(columns).plan(rows, parallelism, new SparkTaskRunner(spark)));
  }

  /** The scan after a runtime filter. */
  private final class Narrowed implements Batch {
    private final ScanPlan plan;

    Narrowed(ScanPlan plan) {
      this.plan = plan;
    }

    @Override
    public InputPartition[] planInputPartitions() {
      return partitions(plan);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
      return MillraceScan.this.createReaderFactory();
    }
  }

  private record Planned(ScanPlan plan, Optional<Bucketing> bucketing) {}

  private static String describe(StructField column) {
    return column.name() + ":" + column.dataType().catalogString();
  }

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}
}
