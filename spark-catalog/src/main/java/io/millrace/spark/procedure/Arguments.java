package io.millrace.spark.procedure;

import io.millrace.core.MillraceException;
import io.millrace.core.table.Table;
import io.millrace.spark.catalog.NamedWarehouse;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;

/** The arguments of one call, by name. */
record Arguments(Procedure procedure, NamedWarehouse catalog, InternalRow values) {
  static final String TABLE = "table";

  /** Empty if the argument is left out, null or blank. */
  Optional<String> text(String name) {
    int position =
        procedure.parameters().stream().map(ProcedureParameter::name).toList().indexOf(name);
    return values.isNullAt(position)
        ? Optional.empty()
        : Optional.of(values.getString(position).strip()).filter(text -> !text.isEmpty());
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
}
