package io.millrace.spark.procedure;

import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.MillraceException;
import io.millrace.core.table.Table;
import io.millrace.spark.catalog.NamedWarehouse;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.types.DataType;

/** The arguments of one call, by name. */
record Arguments(Procedure procedure, NamedWarehouse catalog, InternalRow values) {
  static final String TABLE = "table";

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
    return catalog.table(
        text(TABLE)
            .orElseThrow(
                () ->
                    new MillraceException(
                        "Cannot call sys.%s without a table. Pass table => 'database.table'."
                            .formatted(procedure.name()))));
  }

  private Optional<Object> value(String name, DataType type) {
    int position =
        procedure.parameters().stream().map(ProcedureParameter::name).toList().indexOf(name);
    return values.isNullAt(position) ? Optional.empty() : Optional.of(values.get(position, type));
  }
}
