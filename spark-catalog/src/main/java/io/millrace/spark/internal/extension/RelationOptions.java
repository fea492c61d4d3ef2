package io.millrace.spark.internal.extension;

import io.millrace.core.UnsupportedFeatureException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.collection.immutable.Seq;
import scala.collection.mutable.Map;

/**
 * Has each mention of a table read with its own {@code WITH (…)} options. Before 4.3, Spark keeps
 * the first relation of each name for the whole statement, options and all. This rule resolves
 * mentions with options past that cache, and keeps them out of it.
 */
final class RelationOptions extends Rule<LogicalPlan> {
  private final SparkSession spark;
  private final Mentions mentions;

  RelationOptions(SparkSession spark) {
    this.spark = spark;
    this.mentions = new Mentions(spark);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Map<?, LogicalPlan> cache = AnalysisContext.get().relationCache();
    // No relation may lend its options to a later mention, however it got there.
    cache.filterInPlace(
        (name, relation) ->
            Mentions.ownOptions(relation).map(options -> options.isEmpty()).orElse(true));
    return Plans.resolveUp(
        plan,
        node -> needsOwnRelation(node) ? mentions.resolve(node).orElse(node) : withTarget(node));
  }

  /** A write's table is not its child, and Spark resolves it after the mentions in its query. */
  private LogicalPlan withTarget(LogicalPlan node) {
    Object target =
        node instanceof InsertIntoStatement insert
            ? insert.table()
            : node instanceof V2WriteCommand write ? write.table() : node;
    if (!(target instanceof UnresolvedRelation mention && needsOwnRelation(mention))) {
      return node;
    }
    LogicalPlan resolved =
        EliminateSubqueryAliases.apply(mentions.resolve(mention).orElse(mention));
    if (resolved instanceof View && !mention.clearWritePrivileges().options().isEmpty()) {
      throw new UnsupportedFeatureException(
          "write to " + mention.tableName(), "options on a view", "Name the table itself.");
    }
    return resolved instanceof DataSourceV2Relation
        ? Plans.replacing(node, mention, resolved)
        : node;
  }

  private boolean needsOwnRelation(LogicalPlan node) {
    return Mentions.nameIn(node)
        .filter(
            name -> !name.clearWritePrivileges().options().isEmpty() || namesFrameWithOptions(name))
        .isPresent();
  }

  /** Spark 4.2 loads the tables of a DataFrame's view anew, and caches them with their options. */
  private boolean namesFrameWithOptions(UnresolvedRelation relation) {
    Seq<String> name = relation.multipartIdentifier();
    return Stream.of(name, Plans.seq(List.of(name.last())))
        .map(spark.sessionState().catalog()::getRawLocalOrGlobalTempView)
        .anyMatch(
            view -> view.exists(frame -> frame.plan().exists(RelationOptions::hasOptionsAnywhere)));
  }

  private static boolean hasOptionsAnywhere(LogicalPlan plan) {
    return Plans.nodes(plan)
        .flatMap(Plans::arguments)
        .anyMatch(each -> each instanceof CaseInsensitiveStringMap options && !options.isEmpty());
  }
}
