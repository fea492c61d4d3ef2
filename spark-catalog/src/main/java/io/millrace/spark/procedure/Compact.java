package io.millrace.spark.procedure;

import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.spark.sink.CompactionJob;
import io.millrace.spark.table.LocalRows;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;

/** {@code CALL sys.compact(table => 'db.t')}. */
final class Compact implements Procedure {
  private static final List<String> OPTIONAL =
      List.of(
          "partitions",
          "compact_strategy",
          "order_strategy",
          "order_by",
          "where",
          "options",
          "partition_idle_time",
          "buckets");

  /** The values that ask for what the procedure does anyway. */
  private static final Map<String, String> DEFAULTS =
      Map.of("compact_strategy", "full", "order_strategy", "none");

  @Override
  public String name() {
    return "compact";
  }

  @Override
  public String description() {
    return "Compacts all files of a table, as a Spark job.";
  }

  @Override
  public List<ProcedureParameter> parameters() {
    return Stream.concat(
            Stream.of(Procedure.required(Arguments.TABLE, StringType)),
            OPTIONAL.stream().map(name -> Procedure.optional(name, StringType)))
        .toList();
  }

  @Override
  public LocalRows call(Arguments arguments) {
    for (String name : OPTIONAL) {
      if (arguments.text(name).filter(v -> !v.equalsIgnoreCase(DEFAULTS.get(name))).isPresent()) {
        throw new UnsupportedFeatureException(
            "call sys.compact",
            "the argument '" + name + "' yet",
            "Leave it out to compact the whole table fully.");
      }
    }
    CompactionJob.run(SparkSession.active(), arguments.table());
    return Procedure.done();
  }
}
