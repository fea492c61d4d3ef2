package io.millrace.spark.internal.extension;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.spark.internal.StoredTable;
import io.millrace.spark.streaming.MillraceStream;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.StreamingDataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Answers {@code input_file_name()} from the metadata column of a row's file. Spark's own sources
 * tell it the file that a task is reading, but the rows of one merged batch come from many.
 */
final class InputFiles extends Rule<LogicalPlan> {
  private static final String FILE = MetadataFields.FILE_PATH.name();
  private static final Literal NO_FILE = new Literal(UTF8String.EMPTY_UTF8, DataTypes.StringType);

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.deterministic() ? plan : answer(plan.mapChildren(this::apply));
  }

  private static LogicalPlan answer(LogicalPlan node) {
    if (node.children().size() != 1
        || !node.expressions().exists(InputFiles::asksForFile)
        || !readsOwnFiles(node)) {
      return node;
    }
    if (node instanceof Aggregate) {
      throw refused(node);
    }
    Traced input = trace(node.children().head());
    Expression file = new Coalesce(Plans.seq(List.of(input.column(), NO_FILE)));
    LogicalPlan answered =
        node.mapExpressions(expression -> replace(expression, file))
            .mapChildren(child -> input.plan);
    return answered.output().size() == node.output().size()
        ? answered
        : Plans.project(Plans.stream(node.output()), answered);
  }

  private static boolean asksForFile(Expression expression) {
    return expression.exists(part -> part instanceof InputFileName);
  }

  private static Expression replace(Expression expression, Expression file) {
    return expression instanceof InputFileName
        ? file
        : expression.mapChildren(child -> replace(child, file));
  }

  /** In a join with another source's files, the function stays that source's. */
  private static boolean readsOwnFiles(LogicalPlan plan) {
    if (plan instanceof Join join && join.collectLeaves().exists(InputFiles::isOtherSource)) {
      return false;
    }
    return isOwnSource(plan) || plan.children().exists(InputFiles::readsOwnFiles);
  }

  private static boolean isOwnSource(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation) {
      return Plans.tableOf(relation) instanceof StoredTable table
          && table instanceof SupportsMetadataColumns;
    }
    return plan instanceof StreamingDataSourceV2ScanRelation relation
        && relation.stream() instanceof MillraceStream;
  }

  private static boolean isOtherSource(LogicalPlan leaf) {
    return leaf instanceof LogicalRelation
        || leaf instanceof HiveTableRelation
        || (leaf instanceof DataSourceV2Relation && !isOwnSource(leaf));
  }

  /** Carries the file from the scan up to the output of a plan that reads one. */
  private static Traced trace(LogicalPlan plan) {
    if (isOwnSource(plan)) {
      return traceSource(plan);
    } else if (plan instanceof Union) {
      LogicalPlan union = plan.mapChildren(InputFiles::withFileLast);
      return new Traced(union, union.output().last().exprId());
    }
    List<LogicalPlan> sources =
        Plans.stream(plan.children())
            .filter(
                child -> !(plan instanceof Join) || child.outputSet().subsetOf(plan.outputSet()))
            .filter(InputFiles::readsOwnFiles)
            .toList();
    if (sources.size() != 1) {
      throw refused(plan);
    }
    Traced below = trace(sources.get(0));
    LogicalPlan traced =
        plan instanceof Project project
            ? Plans.project(
                Stream.concat(
                    Plans.stream(project.projectList()).filter(each -> !below.isFile(each)),
                    Stream.of(below.column())),
                below.plan)
            : Plans.replacing(plan, sources.get(0), below.plan);
    if (!traced.output().exists(below::isFile)) {
      throw refused(plan);
    }
    return new Traced(traced, below.file);
  }

  private static Traced traceSource(LogicalPlan source) {
    List<Attribute> columns = Plans.stream(source.output()).toList();
    for (Attribute column : columns) {
      if (column.name().equals(FILE)) {
        return new Traced(source, column.exprId());
      }
    }
    ExprId id = NamedExpression.newExprId();
    Attribute file =
        new AttributeReference(
            FILE, DataTypes.StringType, true, Metadata.empty(), id, Plans.seq(List.of()));
    List<Attribute> all = Stream.concat(columns.stream(), Stream.of(file)).toList();
    return new Traced(Plans.replacing(source, source.output(), Plans.seq(all)), id);
  }

  private static LogicalPlan withFileLast(LogicalPlan branch) {
    Traced traced = readsOwnFiles(branch) ? trace(branch) : null;
    Alias file =
        Plans.alias(traced == null ? new InputFileName() : traced.column(), FILE, Metadata.empty());
    return Plans.project(
        Stream.concat(Plans.stream(branch.output()), Stream.of(file)),
        traced == null ? branch : traced.plan);
  }

  private static UnsupportedFeatureException refused(LogicalPlan plan) {
    return new UnsupportedFeatureException(
        "tell the file of each row",
        "input_file_name() above this %s, whose rows have no single file"
            .formatted(plan.nodeName()),
        "Select the column %s where the table is read.".formatted(FILE));
  }

  /** A plan, and which of its columns holds the file. */
  private record Traced(LogicalPlan plan, ExprId file) {
    boolean isFile(NamedExpression column) {
      return column.exprId().equals(file);
    }

    Attribute column() {
      return plan.output().find(this::isFile).get();
    }
  }
}
