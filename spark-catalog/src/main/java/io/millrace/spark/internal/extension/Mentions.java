package io.millrace.spark.internal.extension;

import io.millrace.spark.catalog.Metastore;
import io.millrace.spark.internal.StoredTable;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.collection.mutable.Map;

/** Looks up the tables that a statement names, ahead of Spark's own rule and past its cache. */
final class Mentions {
  private final SparkSession spark;

  Mentions(SparkSession spark) {
    this.spark = spark;
  }

  /** Empty unless the node is a name that is still to be looked up, with or without AS OF. */
  static Optional<UnresolvedRelation> nameIn(LogicalPlan node) {
    LogicalPlan named = node instanceof RelationTimeTravel travel ? travel.relation() : node;
    return named instanceof UnresolvedRelation relation ? Optional.of(relation) : Optional.empty();
  }

  /** Empty unless the mention leads to a Millrace table, or to a view that reads one. */
  Optional<LogicalPlan> resolve(LogicalPlan mention) {
    return nameIn(mention)
        .filter(name -> !isOfOtherCatalog(name))
        .map(name -> resolve(mention, AnalysisContext.get().relationCache()))
        .filter(plan -> Plans.nodes(plan).anyMatch(node -> ownOptions(node).isPresent()));
  }

  /** Empty unless the plan is a Millrace table under its name. */
  static Optional<CaseInsensitiveStringMap> ownOptions(LogicalPlan plan) {
    if (plan instanceof SubqueryAlias named) {
      return ownOptions(named.child());
    } else if (plan instanceof StreamingRelationV2 stream
        && stream.table() instanceof StoredTable) {
      return Optional.of(stream.extraOptions());
    }
    return plan instanceof DataSourceV2Relation relation && relation.table() instanceof StoredTable
        ? Optional.of(relation.options())
        : Optional.empty();
  }

  /** Spares another connector a second loading of its table, where the name alone tells. */
  private boolean isOfOtherCatalog(UnresolvedRelation relation) {
    String first = relation.multipartIdentifier().head();
    return relation.multipartIdentifier().size() > 1
        && !first.equalsIgnoreCase(Metastore.CATALOG)
        && spark
            .conf()
            .getOption("spark.sql.catalog." + first)
            .exists(catalog -> !catalog.startsWith("io.millrace."));
  }

  private <K> LogicalPlan resolve(LogicalPlan mention, Map<K, LogicalPlan> cache) {
    scala.collection.immutable.Map<K, LogicalPlan> kept =
        scala.collection.immutable.Map.from(cache);
    cache.clear();
    try {
      return spark.sessionState().analyzer().ResolveRelations().apply(mention);
    } finally {
      cache.clear();
      cache.addAll(kept);
    }
  }
}
