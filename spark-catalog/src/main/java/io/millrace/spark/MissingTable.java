package io.millrace.spark;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.options.WriteOptions;
import io.millrace.spark.streaming.StreamingWriteBuilder;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a table that does not exist. That is an error only if Spark goes on to read; a
 * stream that is written to it creates it.
 */
final class MissingTable implements SupportsWrite {
  private final Target target;
  private final Options options;
  private @Nullable Table created;

  MissingTable(Target target, Options options) {
    this.target = target;
    this.options = options;
  }

  @Override
  public String name() {
    return "missing Millrace table";
  }

  @Override
  public StructType schema() {
    return new StructType();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.STREAMING_WRITE, TableCapability.TRUNCATE);
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    if (created == null) {
      SparkSession spark = SparkSession.active();
      Dataset<Row> noRows =
          spark
              .createDataFrame(List.<Row>of(), info.schema())
              .drop(options.find(WriteOptions.OPERATION_COLUMN).stream().toArray(String[]::new));
      created = target.create(Save.of(noRows, SaveMode.Ignore, options).definition());
    }
    return StreamingWriteBuilder.of(target.name(), created, info);
  }
}
