package io.millrace.spark;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.StructType;

/** Stands in for a table that does not exist, which is an error only if Spark goes on to read. */
record MissingTable() implements Table {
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
    return Set.of();
  }
}
