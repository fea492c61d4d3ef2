package io.millrace.spark.procedure;

import static io.millrace.spark.procedure.Procedure.optional;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.migrate.Adoption;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.table.TableName;
import io.millrace.spark.catalog.CatalogTables;
import io.millrace.spark.catalog.Locations;
import io.millrace.spark.catalog.SessionStores;
import io.millrace.spark.source.SparkTaskRunner;
import io.millrace.spark.source.SparkTypes;
import io.millrace.spark.table.Definitions;
import io.millrace.spark.table.LocalRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/** {@code CALL sys.migrate_table(table => 'db.t', path => '/data/events')}. */
final class Migration {
  private static final String PATH = "path";
  private static final String SOURCE_TYPE = "source_type";
  private static final String PARTITION_TYPES = "partition_types";
  private static final String LINK = "link";
  private static final String DELETE_ORIGIN = "delete_origin";
  private static final int TASKS_PER_CORE = 4;

  static final Procedure PROCEDURE =
      Procedure.of(
          "migrate_table",
          "Makes a table of a directory of Parquet or ORC files, which it leaves as it is.",
          Migration::migrate,
          optional(PATH, StringType),
          optional(SOURCE_TYPE, StringType),
          optional(PARTITION_TYPES, StringType),
          optional(Arguments.OPTIONS, StringType),
          optional(LINK, BooleanType),
          optional(Arguments.PARALLELISM, IntegerType),
          optional(DELETE_ORIGIN, BooleanType));

  private Migration() {}

  private static LocalRows migrate(Arguments arguments) {
    Optional<String> format = format(arguments);
    CatalogTables catalog = arguments.catalog();
    TableName name = arguments.newTableName();
    catalog.requireDatabase(name.database());
    Options options =
        new Options(
            Definitions.of(
                    name.toString(), new Column[0], new Transform[0], arguments.options(Map.of()))
                .options());
    Location source = Locations.qualify(arguments.requiredText(PATH), catalog.options());
    TaskRunner runner = new SparkTaskRunner(SparkSession.active());

    Adoption adoption =
        Adoption.of(
            SessionStores.storage(catalog.options()),
            source,
            partitionTypes(arguments),
            runner,
            arguments.parallelism().orElse(TASKS_PER_CORE * runner.parallelism()));
    String found = adoption.format().extension();
    if (!format.orElse(found).equalsIgnoreCase(found)) {
      throw arguments.invalid(
          SOURCE_TYPE, "'%s', which the files in %s are".formatted(found, source));
    }
    List<DataFile> files =
        catalog.add(
            name,
            site -> adoption.into(site.location(), site.name(), options, arguments.flag(LINK)));
    return new LocalRows(
        StructType.fromDDL("adopted_files BIGINT, adopted_rows BIGINT, adopted_bytes BIGINT"),
        List.of(
            List.of(
                (long) files.size(),
                files.stream().mapToLong(DataFile::rowCount).sum(),
                files.stream().mapToLong(DataFile::length).sum())));
  }

  /** Also refuses the parts of Paimon's procedure that this one lacks. */
  private static Optional<String> format(Arguments arguments) {
    String action = "call sys.migrate_table";
    Optional<String> format = arguments.text(SOURCE_TYPE);
    if (format.filter(text -> !text.matches("(?i)parquet|orc")).isPresent()) {
      throw new UnsupportedFeatureException(
          action,
          "the source_type '" + format.get() + "'",
          "Pass the directory of Parquet or ORC files as 'path' and leave it out, or copy the rows"
              + " with CREATE TABLE ... AS SELECT.");
    } else if (arguments.flag(DELETE_ORIGIN)) {
      throw new UnsupportedFeatureException(
          action,
          DELETE_ORIGIN,
          "Delete the source yourself afterwards: the table does not need it.");
    }
    return format;
  }

  private static List<Field> partitionTypes(Arguments arguments) {
    try {
      return arguments
          .text(PARTITION_TYPES)
          .map(StructType::fromDDL)
          .map(SparkTypes::fromSpark)
          .orElse(List.of());
    } catch (MillraceException e) {
      throw e;
    } catch (Exception e) {
      // Spark throws checked exceptions without declaring them.
      throw arguments.invalid(
          PARTITION_TYPES, "columns with their types, as in 'day DATE, hour INT'");
    }
  }
}
