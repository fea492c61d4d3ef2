package io.millrace.spark.internal.extension;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.ForeignOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.Scope;
import io.millrace.core.options.WriteOptions;
import io.millrace.spark.sink.OperationColumn;
import io.millrace.spark.sink.StatementOptions;
import io.millrace.spark.source.SessionSettings;
import io.millrace.spark.table.SparkTable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.InsertStarAction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateStarAction;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Refuses a statement that is to merge schemas, but whose rows Spark would fit to the table by
 * leaving out a column or rounding a value. Only {@code save}, streams and writes with an operation
 * column merge.
 */
final class SchemaMerging extends Rule<LogicalPlan> {
  private static final TreeNodeTag<Boolean> HAS_STAR = new TreeNodeTag<>("millrace.hasStar");

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Plans.resolveUp(
        plan,
        node -> {
          if (node instanceof MergeIntoTable merge) {
            check(merge);
          } else if (node instanceof V2WriteCommand write
              && write.table() instanceof DataSourceV2Relation target
              && target.table() instanceof SparkTable table) {
            check(write, table, new Options(target.options()).with(Plans.optionsOf(write).asMap()));
          }
          return node;
        });
  }

  private static void check(V2WriteCommand write, SparkTable table, Options typed) {
    LogicalPlan query = write.query();
    if (query.resolved()
        && OperationColumn.of(typed).isEmpty()
        && ((write.isByName() && hasNewColumn(query, table)) || rounds(query))
        && merges(table, ForeignOptions.respelled(typed, Scope.WRITE))) {
      throw StatementOptions.noMerging(table.name());
    }
  }

  private static void check(MergeIntoTable merge) {
    // The stars are gone by the time that the table is known.
    if (Stream.concat(Plans.stream(merge.matchedActions()), Plans.stream(merge.notMatchedActions()))
        .anyMatch(each -> each instanceof UpdateStarAction || each instanceof InsertStarAction)) {
      merge.setTagValue(HAS_STAR, true);
    }
    SparkTable table = Plans.targetOf(merge.targetTable()).orElse(null);
    if (table != null
        && merge.sourceTable().resolved()
        && ((merge.getTagValue(HAS_STAR).isDefined() && hasNewColumn(merge.sourceTable(), table))
            || rounds(merge))
        && (merge.withSchemaEvolution() || merges(table, Options.EMPTY))) {
      throw new UnsupportedFeatureException(
          "merge into table " + table.name(),
          "changing the table's columns to fit the source (WITH SCHEMA EVOLUTION, or '%s')"
              .formatted(WriteOptions.MERGE_SCHEMA.key()),
          "ALTER TABLE first, or give the source the table's columns and types.");
    }
  }

  private static boolean merges(SparkTable table, Options given) {
    return StatementOptions.mergesSchema(
        table.stored(),
        SessionSettings.current(table.name()).ofWriting().beside(given).with(given.asMap()));
  }

  private static boolean hasNewColumn(LogicalPlan rows, SparkTable table) {
    List<String> stored = List.of(table.schema().fieldNames());
    return Plans.stream(rows.output())
        .anyMatch(column -> stored.stream().noneMatch(column.name()::equalsIgnoreCase));
  }

  private static boolean rounds(LogicalPlan node) {
    return Plans.stream(node.expressions()).anyMatch(each -> each.exists(SchemaMerging::rounds));
  }

  // Any other cast to a narrower number keeps the value or fails.
  private static boolean rounds(Expression expression) {
    if (!(expression instanceof Cast cast)
        || cast.getTagValue(Cast.BY_TABLE_INSERTION()).isEmpty()) {
      return false;
    }
    DataType from = cast.child().dataType();
    DataType to = cast.dataType();
    if (from instanceof DecimalType given && to instanceof DecimalType kept) {
      return given.scale() > kept.scale();
    }
    return from.equals(DataTypes.DoubleType) && to.equals(DataTypes.FloatType);
  }
}
