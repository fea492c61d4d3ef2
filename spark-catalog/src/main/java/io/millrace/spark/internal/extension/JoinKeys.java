package io.millrace.spark.internal.extension;

import io.millrace.spark.internal.Catalyst;
import io.millrace.spark.sink.SourceKeys;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import scala.jdk.javaapi.OptionConverters;

/**
 * The equalities by which a join ties the rows of a scan to those of its other side, the source.
 */
record JoinKeys(List<Key> keys) {
  /** The scan that a side of a join consists of, below any projections and filters. */
  static Optional<Scan> scanOf(LogicalPlan side) {
    if (side instanceof Project || side instanceof Filter) {
      return scanOf(side.children().head());
    }
    return side instanceof DataSourceV2ScanRelation relation
        ? Optional.of(relation.scan())
        : Optional.empty();
  }

  /**
   * Empty unless the join has such equalities, and drops the rows of {@code target} that fail them.
   */
  static Optional<JoinKeys> of(Join join, LogicalPlan target, LogicalPlan source) {
    JoinType type = join.joinType();
    boolean dropsUnmatched =
        type instanceof Inner$
            || type instanceof LeftSemi$
            || (target.equals(join.left())
                ? type instanceof RightOuter$
                : type instanceof LeftOuter$
                    || type instanceof LeftAnti$
                    || type instanceof ExistenceJoin);
    List<Key> keys =
        OptionConverters.toJava(join.condition()).stream()
            .flatMap(Catalyst::conjuncts)
            .flatMap(
                conjunct ->
                    conjunct instanceof EqualTo equal && equal.deterministic()
                        ? Stream.concat(
                            key(equal.left(), target, equal.right(), source).stream(),
                            key(equal.right(), target, equal.left(), source).stream())
                        : Stream.empty())
            .toList();
    return dropsUnmatched && !keys.isEmpty() ? Optional.of(new JoinKeys(keys)) : Optional.empty();
  }

  /** The source's side of each equality. */
  Dataset<Row> valuesIn(Dataset<Row> source) {
    return source.select(
        keys.stream().map(key -> ExpressionUtils.column(key.source())).toArray(Column[]::new));
  }

  /** Conditions that hold for each scanned row that matches any of {@link #valuesIn}. */
  List<Predicate> conditions(Dataset<Row> values, int maxListed) {
    return SourceKeys.conditions(values, keys.stream().map(Key::target).toList(), maxListed);
  }

  private static Optional<Key> key(
      Expression ofTarget, LogicalPlan target, Expression ofSource, LogicalPlan source) {
    // A projection may give another value the name of a column, as it does when it pads a CHAR.
    boolean isPair = isOf(ofTarget, target.collectLeaves().head()) && isOf(ofSource, source);
    return isPair && SourceKeys.canSumUp(ofSource.dataType())
        ? Catalyst.translate(ofTarget, false).map(translated -> new Key(translated, ofSource))
        : Optional.empty();
  }

  private static boolean isOf(Expression expression, LogicalPlan plan) {
    return !expression.references().isEmpty() && expression.references().subsetOf(plan.outputSet());
  }

  record Key(org.apache.spark.sql.connector.expressions.Expression target, Expression source) {}
}
