package io.millrace.spark.internal.extension;

import static java.util.Objects.requireNonNull;

import io.millrace.spark.internal.Catalyst;
import io.millrace.spark.source.TranslatedFilter;
import io.millrace.spark.streaming.MillraceStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.StreamingDataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;

/**
 * An optimizer rule that hands a stream the columns and conditions of the query, which Spark does
 * not. The conditions stay in the plan, so the rule can only save work.
 */
final class StreamPushdown extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(StreamPushdown.class);

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.isStreaming()) {
      return plan;
    }
    try {
      // Spark takes two scans of one stream for the same if their columns have the same types.
      Map<MillraceStream, Set<String>> columns = new HashMap<>();
      push(
          plan,
          null,
          List.of(),
          use -> {
            columns.computeIfAbsent(use.stream, stream -> new HashSet<>()).addAll(use.columns());
            return use.relation;
          });
      return push(
          plan, null, List.of(), use -> narrow(use, requireNonNull(columns.get(use.stream))));
    } catch (RuntimeException | LinkageError e) {
      LOG.warn("The stream reads all columns and rows, since they could not be pushed down", e);
      return plan;
    }
  }

  /**
   * Replaces the streams at and below a node.
   *
   * @param needed what the nodes above use of it; null for everything
   * @param conditions those that are applied right above it
   */
  private static LogicalPlan push(
      LogicalPlan plan,
      @Nullable AttributeSet needed,
      List<Expression> conditions,
      Function<Use, LogicalPlan> replacement) {
    if (plan instanceof Project project) {
      return plan.mapChildren(child -> push(child, project.references(), List.of(), replacement));
    } else if (plan instanceof Filter filter) {
      // A condition with chance or state in it must meet the same rows as without this rule.
      List<Expression> all =
          filter.condition().deterministic()
              ? Stream.concat(conditions.stream(), Catalyst.conjuncts(filter.condition())).toList()
              : List.of();
      return plan.mapChildren(
          child ->
              push(
                  child,
                  needed == null ? null : needed.$plus$plus(filter.references()),
                  all,
                  replacement));
    } else if (plan instanceof StreamingDataSourceV2ScanRelation relation
        && relation.stream() instanceof MillraceStream stream
        && !stream.isView()) {
      return replacement.apply(new Use(relation, stream, needed, conditions));
    }
    return plan.mapChildren(child -> push(child, null, List.of(), replacement));
  }

  private static LogicalPlan narrow(Use use, Set<String> columns) {
    List<org.apache.spark.sql.connector.expressions.Expression> translated =
        use.conditions.stream()
            .flatMap(condition -> Catalyst.translate(condition, true).stream())
            .toList();
    List<AttributeReference> kept =
        use.output().filter(column -> columns.contains(column.name())).toList();
    StructField[] fields =
        kept.stream()
            .map(
                column ->
                    new StructField(
                        column.name(), column.dataType(), column.nullable(), column.metadata()))
            .toArray(StructField[]::new);
    return new StreamingDataSourceV2ScanRelation(
        use.relation.relation(),
        new NarrowedScan(
            use.relation.scan(),
            new StructType(fields),
            translated.stream().map(each -> each.describe()).toList()),
        CollectionConverters.asScala(kept).toList(),
        use.stream.narrowedTo(
            kept.stream().map(AttributeReference::name).toList(),
            TranslatedFilter.ofAll(translated, use.stream.schema()).predicate()),
        use.relation.startOffset(),
        use.relation.endOffset());
  }

  /** One place where a plan reads a stream. */
  private record Use(
      StreamingDataSourceV2ScanRelation relation,
      MillraceStream stream,
      @Nullable AttributeSet needed,
      List<Expression> conditions) {
    Stream<AttributeReference> output() {
      return CollectionConverters.asJava(relation.output()).stream();
    }

    List<String> columns() {
      return output()
          .filter(column -> needed == null || needed.contains(column))
          .map(AttributeReference::name)
          .toList();
    }
  }

  /** Shows in the plan what was pushed. */
  private record NarrowedScan(Scan whole, StructType readSchema, List<String> conditions)
      implements Scan {
    @Override
    public String description() {
      return "MillraceStream Columns: %s, PushedFilters: %s"
          .formatted(List.of(readSchema.fieldNames()), conditions);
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
