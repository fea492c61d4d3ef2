package io.millrace.spark.internal.extension;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.ReadOptions;
import io.millrace.core.version.TableVersion;
import io.millrace.spark.internal.Catalyst;
import io.millrace.spark.sink.SourceKeys;
import io.millrace.spark.sink.TargetScan;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Narrows the target of a MERGE to the keys of its source. The connector API offers that only for
 * statements that rewrite whole files. This is a strategy because an extension has no other turn
 * after the scans are built, which fixes their snapshots.
 *
 * <p>The source is computed once and kept: were it to give other keys a second time, their rows
 * would go unmatched. With NOT MATCHED BY SOURCE the join keeps every target row, and is left
 * alone.
 */
final class MergePruning extends SparkStrategy {
  /** A smaller table is read sooner than the source is summed up. */
  private static final long MIN_TARGET_RECORDS = 10_000;

  private final SparkSession spark;

  MergePruning(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    LogicalPlan pruned = plan instanceof WriteDelta ? plan.mapChildren(this::prune) : plan;
    return Plans.seq(pruned.fastEquals(plan) ? List.of() : List.of(planLater(pruned)));
  }

  private LogicalPlan prune(LogicalPlan plan) {
    if (!(plan instanceof Join join)) {
      return plan.mapChildren(this::prune);
    }
    TargetScan target = targetOf(join.left());
    boolean dropsUnmatchedTargets =
        join.joinType() instanceof Inner$ || join.joinType() instanceof RightOuter$;
    if (target == null
        || !dropsUnmatchedTargets
        || join.condition().isEmpty()
        || !isWorthIt(target.version())) {
      return plan;
    }
    List<Key> keys =
        Catalyst.conjuncts(join.condition().get())
            .flatMap(conjunct -> keys(conjunct, join))
            .toList();
    if (keys.isEmpty() || !target.claimNarrowing()) {
      return plan;
    }
    Dataset<Row> source =
        Dataset.ofRows((org.apache.spark.sql.classic.SparkSession) spark, join.right());
    if (!(join.right() instanceof LocalRelation)) {
      source = source.localCheckpoint(false);
    }
    Column[] values =
        keys.stream().map(key -> ExpressionUtils.column(key.source())).toArray(Column[]::new);
    target.pushPredicates(
        SourceKeys.conditions(source.select(values), keys.stream().map(Key::target).toList())
            .toArray(Predicate[]::new));
    return join.withNewChildrenInternal(join.left(), source.logicalPlan());
  }

  private static boolean isWorthIt(TableVersion version) {
    Snapshot snapshot = version.snapshot();
    return snapshot != null
        && version.schema().options().get(ReadOptions.PRUNE_MERGE_TARGET)
        && Objects.requireNonNullElse(snapshot.counts().total(), Long.MAX_VALUE)
            >= MIN_TARGET_RECORDS;
  }

  private static @Nullable TargetScan targetOf(LogicalPlan plan) {
    if (plan instanceof Project || plan instanceof Filter) {
      return targetOf(plan.children().head());
    }
    return plan instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof TargetScan scan
        ? scan
        : null;
  }

  /** A projection may give another value the name of a column, as it does when it pads a CHAR. */
  private static boolean isScanned(Expression expression, LogicalPlan plan) {
    return expression.references().subsetOf(plan.collectLeaves().head().outputSet());
  }

  private static Stream<Key> keys(Expression conjunct, Join join) {
    return conjunct instanceof EqualTo equal && equal.deterministic()
        ? Stream.concat(
            key(equal.left(), equal.right(), join).stream(),
            key(equal.right(), equal.left(), join).stream())
        : Stream.empty();
  }

  private static Optional<Key> key(Expression ofTarget, Expression ofSource, Join join) {

    boolean isPair =
        !ofTarget.references().isEmpty()
            && isScanned(ofTarget, join.left())
            && !ofSource.references().isEmpty()
            && ofSource.references().subsetOf(join.right().outputSet());
    return isPair && SourceKeys.canSumUp(ofSource.dataType())
        ? Catalyst.translate(ofTarget, false).map(translated -> new Key(translated, ofSource))
        : Optional.empty();
  }

  private record Key(
      org.apache.spark.sql.connector.expressions.Expression target, Expression source) {}
}
