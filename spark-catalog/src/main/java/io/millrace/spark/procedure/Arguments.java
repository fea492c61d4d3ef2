package io.millrace.spark.procedure;

import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.ExpiryOptions;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.Options;
import io.millrace.core.value.table.TableName;
import io.millrace.spark.catalog.CatalogTables;
import io.millrace.spark.internal.SparkInternals;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.types.DataType;

/**
 * The arguments of one call, by name.
 *
 * @param opened collects what {@link #table} has given
 */
record Arguments(
    Procedure procedure, CatalogTables catalog, InternalRow values, List<Table> opened) {
  static final String TABLE = "table";
  static final String OPTIONS = "options";
  static final String PARALLELISM = "parallelism";

  /** Empty if the argument is left out, null or blank. */
  Optional<String> text(String name) {
    return value(name, StringType)
        .map(text -> text.toString().strip())
        .filter(text -> !text.isEmpty());
  }

  Optional<Integer> integer(String name) {
    return value(name, IntegerType).map(Integer.class::cast);
  }

  Optional<Long> bigint(String name) {
    return value(name, LongType).map(Long.class::cast);
  }

  boolean flag(String name) {
    return value(name, BooleanType).map(Boolean.class::cast).orElse(false);
  }

  String requiredText(String name) {
    return text(name)
        .orElseThrow(
            () ->
                new MillraceException(
                    "Cannot call sys.%s without '%s'. Pass %s => '...'."
                        .formatted(procedure.name(), name, name)));
  }

  /** The table that the argument {@code table} names. */
  Table table() {
    Table table =
        catalog.table(
            text(TABLE)
                .orElseThrow(
                    () ->
                        new MillraceException(
                            "Cannot call sys.%s without a table. Pass table => 'database.table'."
                                .formatted(procedure.name()))));
    opened.add(table);
    return table;
  }

  /** The name in the argument {@code table}, where the table is yet to be made. */
  TableName newTableName() {
    return catalog.names().dataTableName(catalog.names().identifier(requiredText(TABLE)));
  }

  /** How many tasks the user asks for. */
  Optional<Integer> parallelism() {
    Optional<Integer> tasks = integer(PARALLELISM);
    if (tasks.orElse(1) < 1) {
      throw invalid(PARALLELISM, "a positive number");
    }
    return tasks;
  }

  /** Names that are joined by commas. */
  List<String> names(String name) {
    List<String> names = OptionType.NAMES.parser().apply(requiredText(name));
    if (names.isEmpty()) {
      throw invalid(name, "one name, or several joined by commas");
    }
    return names;
  }

  Optional<Duration> duration(String name) {
    Option<Duration> argument = Option.optional(name, OptionType.RETENTION, "An argument.");
    return text(name).map(argument::canonical).map(argument::parse);
  }

  /** A time in the session's zone, as milliseconds since the epoch. */
  Optional<Long> time(String name) {
    return text(name)
        .map(
            text ->
                SparkInternals.timestampMicros(text)
                    .map(micros -> Math.floorDiv(micros, 1000))
                    .orElseThrow(() -> invalid(name, "a time such as '2024-01-02 03:04:05'")));
  }

  /**
   * The pairs of the argument {@code options}, and on top those arguments that stand for options.
   */
  Map<String, String> options(Map<String, Option<?>> byArgument) {
    Map<String, String> options = new HashMap<>();
    // A part without '=' continues the value before it, which is a list.
    for (String pair :
        text(OPTIONS).map(text -> List.of(text.split(",(?=[^,]*=)"))).orElse(List.of())) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || parts[0].isBlank()) {
        throw invalid(OPTIONS, "pairs as in 'key=value,key=value'");
      }
      options.put(OptionType.normalize(parts[0]), parts[1].strip());
    }
    for (ProcedureParameter parameter : procedure.parameters()) {
      Option<?> option = byArgument.get(parameter.name());
      if (option != null) {
        value(parameter.name(), parameter.dataType())
            .map(Object::toString)
            .filter(text -> !text.isBlank())
            .ifPresent(text -> options.put(option.key(), text));
      }
    }
    return options;
  }

  /** To be called once the rows of {@link #table} have changed. */
  void refreshTable() {
    catalog.refresh(catalog.names().identifier(requiredText(TABLE)));
  }

  /** To be called after upkeep, which takes the rows that have outlived the table's limits. */
  void refreshIfRowsAge(Table table) {
    Options options = table.schema().options();
    if (options.find(LogOptions.TTL).isPresent()
        || options.find(ExpiryOptions.PARTITION_TIME).isPresent()) {
      refreshTable();
    }
  }

  MillraceException invalid(String name, String expected) {
    return new MillraceException(
        "Cannot call sys.%s with this '%s'. Use %s.".formatted(procedure.name(), name, expected));
  }

  private Optional<Object> value(String name, DataType type) {
    int position =
        procedure.parameters().stream().map(ProcedureParameter::name).toList().indexOf(name);
    return values.isNullAt(position) ? Optional.empty() : Optional.of(values.get(position, type));
  }
}
