package io.millrace.spark;

import static java.util.Objects.requireNonNull;

import io.millrace.core.options.Options;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The provider through which {@link MillraceSource} appends to a table that exists. It is public
 * only because Spark makes it by reflection.
 */
public final class PathWriter implements TableProvider {
  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    return new StructType();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    // Only the path: rows are matched to today's columns, whatever version the options name.
    Target target =
        Target.of(
            new Options(
                Map.of(Target.PATH_OPTION, requireNonNull(options.get(Target.PATH_OPTION)))));
    return target.find().orElseThrow(target::missing);
  }
}
