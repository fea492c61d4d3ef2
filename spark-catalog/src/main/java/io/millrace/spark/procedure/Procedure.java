package io.millrace.spark.procedure;

import io.millrace.spark.catalog.CatalogTables;
import io.millrace.spark.table.LocalRows;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/**
 * One procedure. {@link Procedures} lists them.
 *
 * @param signature the parameters in their order, of which those that are NOT NULL are required
 */
record Procedure(
    String name, String description, StructType signature, Function<Arguments, LocalRows> body) {
  /** The result of a procedure that has nothing to report. */
  static final LocalRows DONE = LocalRows.ofOne("result BOOLEAN", true);

  /** Each takes a table first, and then parameters that are written as columns are. */
  Procedure(
      String name, String description, String parameters, Function<Arguments, LocalRows> body) {
    this(
        name,
        description,
        StructType.fromDDL(
            "`table` STRING NOT NULL" + (parameters.isEmpty() ? "" : ", " + parameters)),
        body);
  }

  UnboundProcedure in(CatalogTables catalog) {
    return new Unbound(name, description, new Bound(name, description, this, catalog));
  }

  /** Spark would bind one that is also unbound again, in each round that its arguments take. */
  private record Unbound(String name, String description, Bound bound) implements UnboundProcedure {
    @Override
    public BoundProcedure bind(StructType inputType) {
      return bound;
    }
  }

  private record Bound(String name, String description, Procedure procedure, CatalogTables catalog)
      implements BoundProcedure {
    @Override
    public ProcedureParameter[] parameters() {
      return Stream.of(procedure.signature.fields())
          .map(
              field -> {
                ProcedureParameter.Builder parameter =
                    ProcedureParameter.in(field.name(), field.dataType());
                return (field.nullable() ? parameter.defaultValue("NULL") : parameter).build();
              })
          .toArray(ProcedureParameter[]::new);
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    @Override
    public Iterator<Scan> call(InternalRow input) {
      catalog.requireWritable("call sys." + name);
      Arguments arguments = new Arguments(name, procedure.signature, catalog, input);
      Scan result = procedure.body.apply(arguments);
      arguments.finish();
      return List.of(result).iterator();
    }
  }
}
