package io.millrace.spark.internal;

import io.millrace.core.api.QueryVersions;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Function1;
import scala.jdk.javaapi.OptionConverters;
import scala.runtime.BoxedUnit;

/**
 * What the scans of one query share. The extension gives each session one of these, as a check that
 * passes every plan, since a session has no other place for an extension's state.
 *
 * <p>The connector API does not say which query a scan belongs to. But Spark builds every scan of a
 * query, those of subqueries included, in one run of its optimizer, during which the thread holds
 * that query's planning tracker. The state lives as long as the tracker.
 */
public final class SessionQueries implements Function1<LogicalPlan, BoxedUnit> {
  private final Map<Object, QueryVersions> byTracker =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Those of the query that is now being planned; new ones outside a query. */
  public static QueryVersions versions() {
    return Catalyst.plannedQuery()
        .flatMap(
            tracker ->
                ofActiveSession()
                    .map(
                        session ->
                            session.byTracker.computeIfAbsent(
                                tracker, absent -> new QueryVersions())))
        .orElseGet(QueryVersions::new);
  }

  /** Empty if the session lacks the extension. */
  static Optional<SessionQueries> ofActiveSession() {
    return OptionConverters.toJava(
            SparkSession.active()
                .sessionState()
                .analyzer()
                .extendedCheckRules()
                .find(SessionQueries.class::isInstance))
        .map(SessionQueries.class::cast);
  }

  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    return BoxedUnit.UNIT;
  }
}
