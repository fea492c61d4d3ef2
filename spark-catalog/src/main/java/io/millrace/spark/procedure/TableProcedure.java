package io.millrace.spark.procedure;

import io.millrace.spark.table.LocalRows;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.types.DataTypes;

/** A procedure that takes a table first, and whose work is one function. */
record TableProcedure(
    String name,
    String description,
    Function<Arguments, LocalRows> body,
    List<ProcedureParameter> parameters)
    implements Procedure {
  static Procedure of(
      String name,
      String description,
      Function<Arguments, LocalRows> body,
      ProcedureParameter... afterTable) {
    return new TableProcedure(
        name,
        description,
        body,
        Stream.concat(
                Stream.of(Procedure.required(Arguments.TABLE, DataTypes.StringType)),
                Stream.of(afterTable))
            .toList());
  }

  @Override
  public LocalRows call(Arguments arguments) {
    return body.apply(arguments);
  }
}
