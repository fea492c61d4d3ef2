package io.millrace.spark;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Options;
import io.millrace.core.options.SparkOptions;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.spark.catalog.BackgroundTiering;
import io.millrace.spark.catalog.Locations;
import io.millrace.spark.system.SystemTables;
import io.millrace.spark.table.SparkTable;
import io.millrace.spark.table.Travel;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;

/** The table that {@code load} or {@code save} names. It need not exist. */
sealed interface Target permits PathTarget, NamedTarget {
  Set<String> STREAM_STARTS =
      Set.of(
          TimeTravelOptions.BRANCH.key(),
          TimeTravelOptions.SNAPSHOT_ID.key(),
          TimeTravelOptions.TIMESTAMP.key(),
          TimeTravelOptions.ZONE.key(),
          TimeTravelOptions.TIMESTAMP_MILLIS.key());

  /** Text with no slash is a table's name if it leads to a Millrace catalog, and else a path. */
  static Target of(Options options) {
    String text =
        options
            .find(SparkOptions.PATH)
            .filter(given -> !given.isBlank())
            .orElseThrow(
                () ->
                    new MillraceException(
                        "The format 'millrace' needs one table. Pass its path or its name to"
                            + " load() or save(), or use a table of a Millrace catalog."));
    BackgroundTiering.ofApplication();
    Optional<Target> named = text.contains("/") ? Optional.empty() : NamedTarget.of(text, options);
    return named.orElseGet(() -> new PathTarget(Locations.qualify(text, options), options));
  }

  Options options();

  /** The name with its catalog, or the path. */
  String name();

  /** The table at the version that {@code travel} names. */
  Optional<SupportsRead> find(Options travel);

  /** Creates the table, or gives the one that is there. */
  io.millrace.core.api.Table create(TableDefinition definition);

  void save(Save save);

  /** The error for reading this target when there is no table. */
  MillraceException missing();

  default Table load() {
    Options travel = Travel.of(options());
    Optional<SupportsRead> found;
    try {
      found = find(travel);
    } catch (MillraceException noSuchVersion) {
      // A stream may begin before the first commit, and outlives its start. A batch scan fails
      // anew.
      if (!travel.asMap().keySet().stream().allMatch(STREAM_STARTS::contains)) {
        throw noSuchVersion;
      }
      travel =
          new Options(
              travel
                  .text(TimeTravelOptions.BRANCH.key())
                  .map(branch -> Map.of(TimeTravelOptions.BRANCH.key(), branch))
                  .orElse(Map.of()));
      found = find(travel);
    }
    if (options().get(StreamOptions.WITH_KINDS) && found.orElse(null) instanceof SparkTable table) {
      found = Optional.of(SystemTables.of(table.name(), "audit_log", table.stored(), travel));
    }
    return found.<Table>map(LoadedTable::new).orElseGet(() -> new MissingTable(this, options()));
  }
}
