package io.millrace.spark.source;

import io.millrace.core.fs.Location;
import io.millrace.core.options.Options;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.table.Table;
import io.millrace.core.table.TableVersion;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import scala.Option;

/**
 * Makes all scans of a table in one query read one snapshot: the newest when the first is planned.
 *
 * <p>The snapshot cannot be fixed when Spark loads the table, since views and DataFrames keep a
 * loaded table for later queries. Nor does the connector API say which query a scan belongs to. But
 * Spark builds every scan of a query, those of subqueries included, in one run of its optimizer,
 * during which the thread holds that query's own planning tracker. That object is the key here.
 */
public final class QueryVersions {
  private static final Map<QueryPlanningTracker, Map<Request, TableVersion>> FIRST_READS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private QueryVersions() {}

  /** The version that the query now being planned reads under these options. */
  public static TableVersion resolve(Table table, Options readOptions) {
    TableVersion fresh = table.version(readOptions);
    Option<QueryPlanningTracker> query = QueryPlanningTracker.get();
    if (query.isEmpty()) {
      return fresh;
    }
    TableVersion first =
        FIRST_READS
            .computeIfAbsent(query.get(), tracker -> new ConcurrentHashMap<>())
            .computeIfAbsent(Request.of(fresh.table(), readOptions), request -> fresh);
    return new TableVersion(
        fresh.table(), fresh.schema(), first.snapshot(), fresh.records(), fresh.withRetractions());
  }

  /** A table, and the options that choose among its snapshots. */
  private record Request(Location table, String branch, List<Optional<String>> travel) {
    static Request of(Table table, Options options) {
      return new Request(
          table.location(),
          table.branch(),
          TimeTravelOptions.ALL.stream()
              .filter(option -> !option.equals(TimeTravelOptions.BRANCH))
              .map(option -> options.text(option.key()))
              .toList());
    }
  }
}
