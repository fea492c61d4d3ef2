package io.millrace.core.version;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.schema.OptionOverrides;
import io.millrace.core.schema.Refusals;
import io.millrace.core.schema.Replacement;
import io.millrace.core.store.BranchStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the version of a table that a query reads, or that maintenance works on. */
public record Versions(TableStore table, @Nullable Snapshot snapshot, TableSchema schema) {
  /** The newest commit, whatever time travel the table's options ask for. */
  public static TableVersion newest(TableStore table) {
    Versions head = head(table);
    Refusals.requireReadable(table.name(), head.schema);
    return TableVersion.of(table, head.schema, head.snapshot);
  }

  /**
   * The version that a query's options name, or else the one that the table's own options name, or
   * else the newest commit with the newest schema.
   */
  public static TableVersion forQuery(TableStore table, Options readOptions) {
    TableStore branch = table.onBranch(readOptions);
    // A query that travels in time has no use for the newest commit.
    Versions head =
        TimeTravel.isAskedFor(readOptions)
            ? new Versions(branch, null, branch.currentSchema())
            : head(branch);
    return head.resolve(readOptions);
  }

  /** The snapshot is read first, so that the schema is never the older of the two. */
  private static Versions head(TableStore table) {
    Snapshot newest = table.latest();
    TableSchema current = table.currentSchema();
    if (newest != null && Replacement.isBefore(newest, current) && !newest.equals(table.latest())) {
      return head(table);
    }
    Replacement.requireNotUndone(table.name(), newest, current);
    return new Versions(table, newest, current);
  }

  private TableVersion resolve(Options readOptions) {
    Options ofQuery = readOptions.with(Map.of(TimeTravelOptions.BRANCH.key(), BranchStore.MAIN));
    TableSchema current =
        schema.withOptions(OptionOverrides.forRead(table.name(), schema, ofQuery));
    TimeTravel travel = new TimeTravel(table);
    return travel
        .resolve(readOptions, current)
        .or(() -> travel.resolve(schema.options(), current))
        .map(version -> asItWas(version, ofQuery))
        .orElseGet(() -> TableVersion.of(table, current, snapshot));
  }

  /** A version with the options that it had, if it is from before a replacement. */
  private TableVersion asItWas(TableVersion version, Options ofQuery) {
    if (WriteOptions.firstSchemaId(schema.options()) == 0
        || version.snapshot() == null
        || firstRead(version).filter(first -> Replacement.isBefore(first, schema)).isEmpty()) {
      return version;
    } else if (!version.records().equals(Records.STATE)) {
      throw new MillraceException(
          ("Cannot read those changes of table %s: it was replaced since they began. Begin at the"
                  + " replacement, or read the old versions with VERSION AS OF.")
              .formatted(table.name()));
    }
    TableSchema past = table.schemas().read(version.snapshot().schemaId());
    return version.withSchema(
        past.withOptions(OptionOverrides.forRead(table.name(), past, ofQuery)));
  }

  private Optional<Snapshot> firstRead(TableVersion version) {
    Records records = version.records();
    if (records instanceof Records.Changes changes) {
      return table.snapshots().find(changes.after() + 1);
    } else if (records instanceof Records.Delta delta) {
      return table.snapshots().find(delta.after() + 1);
    } else if (records instanceof Records.Changelog changelog) {
      return table.snapshots().find(changelog.after() + 1);
    } else if (records instanceof Records.Diff diff && diff.baseline() != null) {
      return Optional.of(diff.baseline());
    }
    return Optional.ofNullable(version.snapshot());
  }
}
