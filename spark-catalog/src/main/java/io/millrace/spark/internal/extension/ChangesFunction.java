package io.millrace.spark.internal.extension;

import io.millrace.core.MillraceException;
import io.millrace.core.api.TableView;
import io.millrace.core.options.Options;
import io.millrace.spark.internal.SparkInternals;
import io.millrace.spark.table.AskedView;
import io.millrace.spark.table.Names;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.Parameter;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableValuedFunction;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A call of {@code table_changes('t', from [, to])}. The function is in no registry, where it would
 * replace Delta's of the same name or be replaced by it. So a call on another format's table is
 * left to whatever function the session has.
 */
record ChangesFunction(UnresolvedTableValuedFunction call, SparkSession spark) {
  private static final String NAME = "table_changes";
  static final AskedView ASKED = new AskedView(TableView.CHANGES, NAME);

  /** Empty for any other node, and while a statement's parameters have no values. */
  static Optional<ChangesFunction> of(LogicalPlan node, SparkSession spark) {
    return node instanceof UnresolvedTableValuedFunction call
            && call.name().size() == 1
            && call.name().head().equalsIgnoreCase(NAME)
            && !call.functionArgs().exists(argument -> argument.exists(Parameter.class::isInstance))
        ? Optional.of(new ChangesFunction(call, spark))
        : Optional.empty();
  }

  /** Empty unless the first argument is a name. */
  Optional<UnresolvedRelation> mention() {
    return name()
        .flatMap(Names::parse)
        .map(
            parts ->
                new UnresolvedRelation(
                    Plans.seq(parts), CaseInsensitiveStringMap.empty(), call.isStreaming()));
  }

  /** For a call that names no Millrace table. */
  void requireNamesake() {
    if (!spark.catalog().functionExists(NAME)) {
      throw misused(
          name()
              .map("there is no Millrace table '%s'"::formatted)
              .orElse("its first argument is no table's name"));
    }
  }

  Options range() {
    int count = call.functionArgs().size();
    if (count < 2 || count > 3) {
      throw misused("it takes 2 or 3 arguments, not " + count);
    }
    Options start = bound(RangeEnd.START, call.functionArgs().apply(1));
    return count == 2
        ? start
        : start.with(bound(RangeEnd.END, call.functionArgs().apply(2)).asMap());
  }

  private Optional<String> name() {
    return Plans.stream(call.functionArgs())
        .findFirst()
        .flatMap(this::constant)
        .filter(name -> name.dataType() instanceof StringType)
        .map(name -> name.value().toString());
  }

  private Options bound(RangeEnd end, Expression argument) {
    Literal given =
        constant(argument)
            .orElseThrow(() -> misused("%s is null, or no constant".formatted(argument.sql())));
    String text = given.toString();
    if (given.dataType() instanceof IntegralType) {
      return end.atVersion(text);
    } else if (given.dataType() instanceof TimestampType) {
      return end.atTime((Long) given.value(), true);
    }
    // Spark would take a version in quotes for a year.
    boolean isTime =
        (given.dataType() instanceof StringType || given.dataType() instanceof DatetimeType)
            && !text.strip().matches("[-+]?[0-9]+");
    return Optional.of(text)
        .filter(time -> isTime)
        .flatMap(SparkInternals::timestampMicros)
        .map(micros -> end.atTime(micros, true))
        .orElseThrow(() -> misused("%s is neither a version nor a time".formatted(given.sql())));
  }

  /** Has Spark work out an argument in a query of its own. Empty for null, too. */
  private Optional<Literal> constant(Expression argument) {
    Expression value = argument;
    if (argument instanceof NamedArgumentExpression || SubqueryExpression.hasSubquery(argument)) {
      return Optional.empty();
    } else if (!(argument instanceof Literal)) {
      LogicalPlan query =
          Plans.project(
              Stream.of(Plans.alias(argument, NAME, Metadata.empty())), new OneRowRelation());
      LogicalPlan analyzed = spark.sessionState().analyzer().execute(query);
      if (analyzed.resolved()
          && spark.sessionState().optimizer().execute(analyzed) instanceof Project folded
          && folded.projectList().head() instanceof Alias alias) {
        value = alias.child();
      }
    }
    return value instanceof Literal literal && literal.value() != null
        ? Optional.of(literal)
        : Optional.empty();
  }

  private static MillraceException misused(String cause) {
    return new MillraceException(
        "Cannot call %s: %s. Write %s('t', from [, to]), with versions as numbers and times as in '2024-01-15 10:30:00'."
            .formatted(NAME, cause, NAME));
  }
}
