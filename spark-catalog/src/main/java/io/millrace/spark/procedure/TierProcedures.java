package io.millrace.spark.procedure;

import static io.millrace.spark.procedure.Procedure.optional;
import static io.millrace.spark.procedure.Procedure.required;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.catalog.Features;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.tier.Pass;
import io.millrace.core.tier.Restore;
import io.millrace.core.tier.Tiering;
import io.millrace.spark.catalog.CatalogTables;
import io.millrace.spark.source.SparkTaskRunner;
import io.millrace.spark.system.Times;
import io.millrace.spark.table.LocalRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The procedures that copy a table to its remote tier, and back. */
final class TierProcedures {
  private static final Logger LOG = LoggerFactory.getLogger(TierProcedures.class);
  private static final String REMOTE = "remote";
  private static final String SNAPSHOT = "snapshot";

  static final List<Procedure> ALL =
      List.of(
          Procedure.of(
              "tier",
              "Uploads new commits to the remote tier, evicts and cleans.",
              TierProcedures::tier),
          Procedure.of(
              "restore",
              "Brings a lost table back from its remote tier.",
              TierProcedures::restore,
              required(REMOTE, StringType),
              optional(SNAPSHOT, LongType)));

  private TierProcedures() {}

  /**
   * Uploads and cleans, for a procedure that deletes. False if that failed, which fails no call.
   */
  static boolean cleanRemote(Arguments arguments, Table table) {
    try {
      new Tiering(table.store(), arguments.catalog().options()).clean();
      return true;
    } catch (MillraceException e) {
      LOG.warn("Left the remote tier of table {} for a later pass to clean", table.name(), e);
      return false;
    }
  }

  private static LocalRows tier(Arguments arguments) {
    CatalogTables catalog = arguments.catalog();
    String name = arguments.requiredText(Arguments.TABLE);
    TaskRunner runner = new SparkTaskRunner(SparkSession.active());
    List<List<@Nullable Object>> rows = new ArrayList<>();
    List<MillraceException> failures = new ArrayList<>();
    for (Table table : catalog.tables(name)) {
      try {
        Tiering tiering = new Tiering(table.store(), catalog.options());
        if (catalog.names().wholeDatabase(name).isEmpty() || tiering.isEnabled()) {
          rows.add(row(table, tiering.pass(runner)));
        }
      } catch (MillraceException e) {
        // One table's trouble must not leave the others without their copy.
        failures.add(e);
      }
    }
    if (!failures.isEmpty()) {
      throw new MillraceException(
          failures.stream().map(Throwable::getMessage).collect(Collectors.joining("\n")),
          failures.get(0));
    }
    return new LocalRows(
        StructType.fromDDL(
            "table_name STRING, last_uploaded_snapshot BIGINT, uploaded_files BIGINT,"
                + " uploaded_bytes BIGINT"),
        rows);
  }

  private static List<@Nullable Object> row(Table table, Pass pass) {
    return Arrays.<@Nullable Object>asList(
        table.name(), orNull(pass.uploadedSnapshot()), pass.files(), pass.bytes());
  }

  private static LocalRows restore(Arguments arguments) {
    CatalogTables catalog = arguments.catalog();
    Restore.Result result =
        catalog.add(
            arguments.newTableName(),
            site ->
                new Restore(
                        site.storage(),
                        site.location(),
                        site.name(),
                        arguments.requiredText(REMOTE),
                        arguments
                            .bigint(SNAPSHOT)
                            .map(OptionalLong::of)
                            .orElseGet(OptionalLong::empty),
                        Features.HOOKS,
                        new SparkTaskRunner(SparkSession.active()))
                    .run(catalog.options()));
    // A lost database needs no creating: it is the directory above the table's.
    arguments.refreshTable();
    Long millis = orNull(result.timeMillis());
    return new LocalRows(
        StructType.fromDDL(
            "snapshot_id BIGINT, commit_time TIMESTAMP_NTZ, recovery_point BIGINT, restored_files"
                + " BIGINT, restored_bytes BIGINT"),
        List.of(
            Arrays.<@Nullable Object>asList(
                orNull(result.snapshot()),
                millis == null ? null : Times.local(millis),
                orNull(result.recoveryPoint()),
                result.files(),
                result.bytes())));
  }

  private static @Nullable Long orNull(OptionalLong value) {
    return value.isPresent() ? value.getAsLong() : null;
  }
}
