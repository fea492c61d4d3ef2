package io.millrace.spark.internal;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExpressionWithRandomSeed;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The command that this thread is executing, as far as it takes to tell a replay from another
 * write.
 */
public final class RunningStatement {
  /** For each session, the first use of the newest version of each table and application. */
  private static final Map<SparkSession, Map<String, Use>> USES = new WeakHashMap<>();

  private final SparkSession spark = SparkSession.active();
  private final String execution =
      requireNonNull(local(SQLExecution.EXECUTION_ID_KEY()), "No command is running");
  private final LogicalPlan plan =
      SQLExecution.getQueryExecution(Long.parseLong(execution)).analyzed();

  /**
   * Appends and overwrites are one kind, since a first {@code saveAsTable} and its replay differ.
   */
  public String kind() {
    if (plan instanceof RowLevelWrite change) {
      return change.operation().command().name();
    }
    return plan instanceof V2WriteCommand ? "WRITE" : "DELETE";
  }

  /** Of the plan's operators, tables, columns and values, without what differs from run to run. */
  public String digest() {
    StringBuilder text = new StringBuilder();
    describe(plan, text);
    return DigestUtils.sha256Hex(text.toString()).substring(0, 16);
  }

  /** Whether another statement has used a setting for the same target since it was last set. */
  public boolean reusesSetting(String name, String target) {
    Map<String, String> settings = spark.sessionState().conf().settings();
    synchronized (USES) {
      String value = settings.getOrDefault(name, "");
      if (uses().values().stream().noneMatch(use -> use.isOf(value))) {
        // Setting it again, even to the same text, then shows as another object.
        String own = String.valueOf(value.toCharArray());
        settings.replace(name, value, own);
        return reuses(target, new Use(own, execution));
      }
      return reuses(target, new Use(value, execution));
    }
  }

  /**
   * Whether a different statement has used a version for the same target in this call of {@code
   * foreachBatch}.
   */
  public boolean reusesInBatch(String version, String target) {
    String batch = local("streaming.sql.batchId");
    return batch != null
        && reuses(
            target,
            new Use(
                String.join("/", local("spark.jobGroup.id"), batch, version).intern(), digest()));
  }

  /** Whether several {@code foreachBatch} functions may be changing this session's settings. */
  public boolean sharesSettings() {
    return Stream.of(spark.streams().active()).filter(RunningStatement::callsForeachBatch).count()
        > 1;
  }

  /** By reflection, since Spark 4.1 moved these classes. */
  private static boolean callsForeachBatch(StreamingQuery query) {
    try {
      Object sink =
          MethodUtils.invokeMethod(MethodUtils.invokeMethod(query, "streamingQuery"), "sink");
      return sink.getClass().getSimpleName().equals("ForeachBatchSink");
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot find the sink of " + query, e);
    }
  }

  private boolean reuses(String target, Use use) {
    synchronized (USES) {
      return !uses()
          .merge(target, use, (first, next) -> first.isOf(next.version) ? first : next)
          .statement
          .equals(use.statement);
    }
  }

  private Map<String, Use> uses() {
    return USES.computeIfAbsent(spark, session -> new HashMap<>());
  }

  private @Nullable String local(String property) {
    return spark.sparkContext().getLocalProperty(property);
  }

  private static void describe(TreeNode<?> node, StringBuilder text) {
    text.append(node.nodeName()).append('(');
    if (node instanceof Literal) {
      text.append(node);
    } else if (node instanceof Range range) {
      text.append(range.start()).append(' ').append(range.end());
    } else if (node instanceof AttributeReference column) {
      text.append(column.name());
    } else if (node instanceof NamedRelation table) {
      text.append(table.name());
    } else if (node instanceof V2WriteCommand write) {
      text.append(write.table().name());
    } else if (node instanceof LocalRelation rows) {
      UnsafeProjection bytes = UnsafeProjection.create(rows.schema());
      CollectionConverters.asJava(rows.data())
          .forEach(row -> text.append(bytes.apply(row).hashCode()));
    } else if (node instanceof SubqueryExpression subquery) {
      describe(subquery.plan(), text);
    }
    if (node instanceof LogicalPlan operator) {
      CollectionConverters.asJava(operator.expressions()).forEach(each -> describe(each, text));
    }
    if (!(node instanceof ExpressionWithRandomSeed)) {
      CollectionConverters.asJava(node.children()).forEach(child -> describe(child, text));
    }
    text.append(')');
  }

  /** Versions are compared as objects. */
  private record Use(Object version, String statement) {
    boolean isOf(Object other) {
      return version == other;
    }
  }
}
