package io.millrace.spark.streaming;

import io.millrace.spark.source.ExtraRules;
import io.millrace.spark.source.StreamScan;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.V2ExpressionBuilder;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.StreamingDataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/**
 * An optimizer rule that hands a stream the columns and conditions of the query, which Spark does
 * not. The conditions stay in the plan, so the rule can only save work.
 */
final class StreamPushdown extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(StreamPushdown.class);
  private static final StreamPushdown INSTANCE = new StreamPushdown();

  private StreamPushdown() {}

  static void install(SparkSession spark) {
    ExtraRules.install(spark, INSTANCE);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    try {
      return push(plan, null, List.of());
    } catch (RuntimeException | LinkageError e) {
      LOG.warn("The stream reads all columns and rows, since they could not be pushed down", e);
      return plan;
    }
  }

  /**
   * Narrows the streams at and below a node.
   *
   * @param needed what the nodes above use of it; null for everything
   * @param conditions those that are applied right above it
   */
  private static LogicalPlan push(
      LogicalPlan plan, @Nullable AttributeSet needed, List<Expression> conditions) {
    if (plan instanceof Project project) {
      return plan.mapChildren(child -> push(child, project.references(), List.of()));
    } else if (plan instanceof Filter filter) {
      // A condition with chance or state in it must meet the same rows as without this rule.
      List<Expression> all =
          filter.condition().deterministic()
              ? Stream.concat(conditions.stream(), ExtraRules.conjuncts(filter.condition()))
                  .toList()
              : List.of();
      return plan.mapChildren(
          child ->
              push(child, needed == null ? null : needed.$plus$plus(filter.references()), all));
    } else if (plan instanceof StreamingDataSourceV2ScanRelation relation
        && relation.stream() instanceof MillraceStream stream
        && !stream.isView()) {
      return narrow(relation, stream, needed, conditions);
    }
    return plan.mapChildren(child -> push(child, null, List.of()));
  }

  private static LogicalPlan narrow(
      StreamingDataSourceV2ScanRelation relation,
      MillraceStream stream,
      @Nullable AttributeSet needed,
      List<Expression> conditions) {
    List<AttributeReference> all = CollectionConverters.asJava(relation.output());
    int[] positions =
        IntStream.range(0, all.size())
            .filter(i -> needed == null || needed.contains(all.get(i)))
            .toArray();
    List<org.apache.spark.sql.connector.expressions.Expression> translated =
        conditions.stream()
            .flatMap(
                condition ->
                    OptionConverters.toJava(new V2ExpressionBuilder(condition, true).build())
                        .stream())
            .toList();
    List<AttributeReference> kept = IntStream.of(positions).mapToObj(all::get).toList();
    return new StreamingDataSourceV2ScanRelation(
        relation.relation(),
        new NarrowedScan(
            relation.scan(),
            kept.stream().map(AttributeReference::name).toList(),
            translated.stream().map(each -> each.describe()).toList()),
        CollectionConverters.asScala(kept).toList(),
        stream.narrowedTo(positions, StreamScan.filterOf(translated, stream.schema())),
        relation.startOffset(),
        relation.endOffset());
  }

  /** Shows in the plan what was pushed. */
  private record NarrowedScan(Scan whole, List<String> columns, List<String> conditions)
      implements Scan {
    @Override
    public StructType readSchema() {
      return new StructType(
          columns.stream().map(whole.readSchema()::apply).toArray(StructField[]::new));
    }

    @Override
    public String description() {
      return "MillraceStream Columns: %s, PushedFilters: %s".formatted(columns, conditions);
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
      return whole.columnarSupportMode();
    }

    @Override
    public CustomMetric[] supportedCustomMetrics() {
      return whole.supportedCustomMetrics();
    }
  }
}
