package io.millrace.spark.procedure;

import io.millrace.core.tier.TableEvents;
import io.millrace.spark.catalog.CatalogTables;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** A procedure as Spark finds it. Each has one signature, whatever the arguments. */
record SparkProcedure(Procedure procedure, CatalogTables catalog) implements UnboundProcedure {
  @Override
  public String name() {
    return procedure.name();
  }

  @Override
  public String description() {
    return procedure.description();
  }

  @Override
  public BoundProcedure bind(StructType inputType) {
    return new Bound(procedure, catalog);
  }

  /** Spark would bind one that is also unbound again, in each round that its arguments take. */
  private record Bound(Procedure procedure, CatalogTables catalog) implements BoundProcedure {
    @Override
    public String name() {
      return procedure.name();
    }

    @Override
    public String description() {
      return procedure.description();
    }

    @Override
    public ProcedureParameter[] parameters() {
      return procedure.parameters().toArray(ProcedureParameter[]::new);
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    @Override
    public Iterator<Scan> call(InternalRow input) {
      catalog.requireWritable("call sys." + name());
      Arguments arguments = new Arguments(procedure, catalog, input, new ArrayList<>());
      Scan result = procedure.body().apply(arguments);
      // Tags, branches and rollbacks change a table without a commit.
      arguments.opened().forEach(table -> TableEvents.changed(table.store()));
      return List.of(result).iterator();
    }
  }
}
