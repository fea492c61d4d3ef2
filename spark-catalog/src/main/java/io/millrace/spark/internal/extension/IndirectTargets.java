package io.millrace.spark.internal.extension;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.spark.table.SparkTable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.runtime.BoxedUnit;

/**
 * Refuses a DELETE, an UPDATE or a MERGE whose target is a view, or has options. Spark would hand
 * the statement to the bare table, which knows nothing of the branch, the version or the filter
 * that the target stands for.
 */
final class IndirectTargets {
  private IndirectTargets() {}

  static BoxedUnit refuse(LogicalPlan plan) {
    plan.foreach(
        node -> {
          targetOf(node).map(EliminateSubqueryAliases::apply).ifPresent(IndirectTargets::check);
          return BoxedUnit.UNIT;
        });
    return BoxedUnit.UNIT;
  }

  private static Optional<LogicalPlan> targetOf(LogicalPlan node) {
    if (node instanceof DeleteFromTable delete) {
      return Optional.of(delete.table());
    } else if (node instanceof UpdateTable update) {
      return Optional.of(update.table());
    } else if (node instanceof MergeIntoTable merge) {
      return Optional.of(merge.targetTable());
    }
    return node instanceof RowLevelWrite write
        ? Optional.of((LogicalPlan) write.originalTable())
        : Optional.empty();
  }

  private static void check(LogicalPlan target) {
    for (LogicalPlan leaf : Plans.stream(target.collectLeaves()).toList()) {
      if (leaf instanceof DataSourceV2Relation relation
          && relation.table() instanceof SparkTable table) {
        // Spark's own: the session catalog's location of a table, and the privileges of a write.
        List<String> options =
            relation.options().keySet().stream()
                .filter(key -> !key.equals("path") && !key.startsWith("__"))
                .toList();
        boolean isView = target.exists(View.class::isInstance);
        if (isView || !options.isEmpty()) {
          throw new UnsupportedFeatureException(
              "change the rows of table " + table.name(),
              isView ? "a view as the target" : "the options %s on the target".formatted(options),
              "Name the table itself, or a branch as in `t$branch_b`. A version goes in the name too: `t$txn_APP_VERSION`.");
        }
      }
    }
  }
}
