package io.millrace.spark.source;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.jdk.javaapi.CollectionConverters;

/** Gives a Spark session optimizer rules without a session extension. */
public final class ExtraRules {
  private ExtraRules() {}

  /** Adds a rule once, beside the user's own. It holds for every query that is optimized later. */
  public static synchronized void install(SparkSession spark, Rule<LogicalPlan> rule) {
    List<Rule<LogicalPlan>> rules =
        new ArrayList<>(CollectionConverters.asJava(spark.experimental().extraOptimizations()));
    if (!rules.contains(rule)) {
      rules.add(rule);
      spark.experimental().extraOptimizations_$eq(CollectionConverters.asScala(rules).toList());
    }
  }

  /** The parts of a condition that must all hold. */
  public static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.concat(conjuncts(and.left()), conjuncts(and.right()))
        : Stream.of(condition);
  }
}
