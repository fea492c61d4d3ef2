package io.millrace.spark.procedure;

import io.millrace.spark.table.LocalRows;
import java.util.List;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** One procedure. {@link Procedures} lists them. */
interface Procedure {
  String name();

  String description();

  /** In the order in which they are passed by position. */
  List<ProcedureParameter> parameters();

  LocalRows call(Arguments arguments);

  /** The result of a procedure that has nothing to report. */
  static LocalRows done() {
    return new LocalRows(
        new StructType().add("result", DataTypes.BooleanType), List.of(List.of(true)));
  }

  static ProcedureParameter required(String name, DataType type) {
    return ProcedureParameter.in(name, type).build();
  }

  static ProcedureParameter optional(String name, DataType type) {
    return ProcedureParameter.in(name, type).defaultValue("NULL").build();
  }
}
