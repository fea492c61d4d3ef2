package io.millrace.spark.sink;

import io.millrace.core.api.Version;
import io.millrace.spark.source.MillraceScanBuilder;
import io.millrace.spark.source.ScannedRows;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The scan of the rows that a statement may change. Unlike a query's, it takes further conditions
 * after Spark has built it, so it plans no file before it must.
 */
public final class TargetScan
    implements SupportsPushDownV2Filters,
        SupportsPushDownRequiredColumns,
        SupportsReportStatistics,
        ScannedRows.Provider {
  private final MillraceScanBuilder builder;
  private @Nullable SupportsReportStatistics scan;
  private boolean isNarrowed;

  TargetScan(MillraceScanBuilder builder) {
    this.builder = builder;
  }

  public Version version() {
    return builder.version();
  }

  @Override
  public ScannedRows scanned() {
    return builder.scanned();
  }

  io.millrace.core.value.predicate.Predicate filter() {
    return builder.filter();
  }

  /** True for the first caller, who may then {@link #pushPredicates} once more. */
  public boolean claimNarrowing() {
    boolean isFirst = !isNarrowed;
    isNarrowed = true;
    return isFirst;
  }

  @Override
  public Predicate[] pushPredicates(Predicate[] conditions) {
    scan = null;
    return builder.pushPredicates(conditions);
  }

  @Override
  public Predicate[] pushedPredicates() {
    return builder.pushedPredicates();
  }

  @Override
  public void pruneColumns(StructType required) {
    scan = null;
    builder.pruneColumns(required);
  }

  @Override
  public Scan build() {
    return this;
  }

  @Override
  public StructType readSchema() {
    return scan().readSchema();
  }

  @Override
  public String description() {
    return scan().description();
  }

  @Override
  public Batch toBatch() {
    return scan().toBatch();
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return scan().columnarSupportMode();
  }

  @Override
  public Statistics estimateStatistics() {
    return scan().estimateStatistics();
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return scan().supportedCustomMetrics();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return scan().reportDriverMetrics();
  }

  private SupportsReportStatistics scan() {
    if (scan == null) {
      scan = (SupportsReportStatistics) builder.build();
    }
    return scan;
  }
}
