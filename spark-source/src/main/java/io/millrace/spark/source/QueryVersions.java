package io.millrace.spark.source;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import io.millrace.spark.internal.Catalyst;
import io.millrace.spark.internal.SessionQueries;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes all scans of a table in one query read one snapshot: the newest when the first is planned.
 *
 * <p>The snapshot cannot be fixed when Spark loads the table, since views and DataFrames keep a
 * loaded table for later queries.
 */
public final class QueryVersions {
  private final Map<Request, TableVersion> firstReads = new ConcurrentHashMap<>();

  private QueryVersions() {}

  /** The version that the query now being planned reads under these options. */
  public static TableVersion resolve(Table table, Options readOptions) {
    TableVersion fresh = table.version(readOptions);
    Optional<QueryVersions> query = ofPlannedQuery();
    if (query.isEmpty()) {
      return fresh;
    }
    TableVersion first =
        query
            .get()
            .firstReads
            .computeIfAbsent(Request.of(fresh.table(), readOptions), request -> fresh);
    // A schema that came meanwhile may be that of a replacement, which does not fit the snapshot.
    TableSchema schema =
        fresh.schema().id() == first.schema().id() ? fresh.schema() : first.schema();
    return new TableVersion(
        fresh.table(), schema, first.snapshot(), fresh.records(), fresh.withRetractions());
  }

  /**
   * What the query now being planned took for the table's newest version; empty if it does not read
   * that. Spark builds a query's write after its scans.
   */
  public static Optional<TableVersion> newestRead(Table table) {
    return ofPlannedQuery()
        .map(query -> query.firstReads.get(Request.of(table.store(), Options.EMPTY)));
  }

  /**
   * Whether this thread is within Spark's analyzer or optimizer, and not yet choosing operators.
   */
  public static boolean isOptimizing() {
    return Catalyst.isOptimizing();
  }

  private static Optional<QueryVersions> ofPlannedQuery() {
    return SessionQueries.shared(QueryVersions.class, QueryVersions::new);
  }

  /** A table, and the options that choose among its snapshots. */
  private record Request(Location table, String branch, List<Optional<String>> travel) {
    static Request of(TableStore table, Options options) {
      return new Request(
          table.location(),
          table.branch(),
          TimeTravelOptions.OF_VERSIONS.stream()
              .map(option -> options.text(option.key()))
              .toList());
    }
  }
}
