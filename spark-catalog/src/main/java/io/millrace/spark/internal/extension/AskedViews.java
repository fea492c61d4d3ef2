package io.millrace.spark.internal.extension;

import io.millrace.core.options.Options;
import io.millrace.spark.table.AskedView;
import io.millrace.spark.table.SparkTable;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * Gives a query the change feed or the audit log where it asks for one by an option, by {@code
 * table_changes} or by {@code CHANGES}. A table learns of options only when its columns are fixed,
 * so this rule has a turn before each turn of Spark's own.
 */
final class AskedViews extends Rule<LogicalPlan> {
  private final SparkSession spark;
  private final Mentions mentions;

  AskedViews(SparkSession spark) {
    this.spark = spark;
    this.mentions = new Mentions(spark);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Plans.resolveUp(
        plan,
        node ->
            ofOption(node)
                .or(() -> ChangesFunction.of(node, spark).flatMap(this::ofFunction))
                .or(() -> ChangesClause.of(node).flatMap(this::ofClause))
                .orElse(node));
  }

  private Optional<LogicalPlan> ofOption(LogicalPlan node) {
    Optional<Options> given =
        Mentions.nameIn(node)
            .map(name -> new Options(name.options().asCaseSensitiveMap()))
            .filter(AskedView::isMentionedIn);
    return given
        .flatMap(options -> mentions.resolve(node))
        .flatMap(
            named ->
                AskedView.of(given.get())
                    .map(asked -> showing(asked, named, table -> Options.EMPTY)));
  }

  private Optional<LogicalPlan> ofFunction(ChangesFunction call) {
    Optional<LogicalPlan> named = call.mention().flatMap(mentions::resolve);
    if (named.isEmpty()) {
      call.requireNamesake();
    }
    return named.map(plan -> showing(ChangesFunction.ASKED, plan, table -> call.range()));
  }

  private Optional<LogicalPlan> ofClause(ChangesClause clause) {
    return mentions
        .resolve(clause.mention())
        .map(named -> showing(ChangesClause.ASKED, named, clause::range));
  }

  /**
   * Turns a table's relation into that of its view. It keeps no catalog and identifier, by which
   * Spark would load the plain table again, as it does for a DataFrame's view from 4.1 on.
   */
  private static LogicalPlan showing(
      AskedView asked, LogicalPlan named, Function<SparkTable, Options> more) {
    if (named instanceof SubqueryAlias alias && Mentions.ownOptions(alias).isEmpty()) {
      throw asked.refusedOn("the view " + alias.alias());
    } else if (named instanceof SubqueryAlias) {
      return named.mapChildren(child -> showing(asked, child, more));
    }
    SparkTable table = asked.on(Plans.argument(named, Table.class));
    CaseInsensitiveStringMap own = Plans.argument(named, CaseInsensitiveStringMap.class);
    Options all = new Options(own.asCaseSensitiveMap()).with(more.apply(table).asMap());
    return named.makeCopy(
        Plans.arguments(named)
            .map(
                each -> {
                  if (each instanceof Table) {
                    return table;
                  } else if (each instanceof CaseInsensitiveStringMap) {
                    return new CaseInsensitiveStringMap(all.asMap());
                  } else if (each.equals(named.output())) {
                    return DataTypeUtils.toAttributes(
                        CharVarcharUtils.replaceCharVarcharWithStringInSchema(table.schema()));
                  }
                  return each instanceof Option<?> ? Option.empty() : each;
                })
            .toArray());
  }
}
