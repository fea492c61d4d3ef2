package io.millrace.spark.procedure;

import static io.millrace.spark.procedure.Procedure.optional;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Rescaler;
import io.millrace.core.options.LayoutOptions;
import io.millrace.spark.source.SparkTaskRunner;
import io.millrace.spark.table.LocalRows;
import org.apache.spark.sql.SparkSession;

/** {@code CALL sys.rescale(table => 'db.t', bucket_num => 16)}. */
final class Rescale {
  private static final String BUCKET_COUNT = "bucket_num";

  static final Procedure PROCEDURE =
      Procedure.of(
          "rescale",
          "Rewrites partitions with another number of buckets.",
          Rescale::rescale,
          optional(BUCKET_COUNT, IntegerType),
          optional(PartitionSelection.PARTITIONS, StringType),
          optional(PartitionSelection.WHERE, StringType));

  private Rescale() {}

  private static LocalRows rescale(Arguments arguments) {
    Table table = arguments.table();
    int count =
        arguments.integer(BUCKET_COUNT).orElse(table.schema().options().get(LayoutOptions.BUCKET));
    new Rescaler(table.store(), new SparkTaskRunner(SparkSession.active()))
        .rescale(PartitionSelection.of(arguments).in(table), count);
    arguments.refreshIfRowsAge(table);
    return Procedure.done();
  }
}
