package io.millrace.spark.table;

import io.millrace.core.api.Table;
import io.millrace.spark.sink.RowOperation;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.write.RowLevelOperationBuilder;
import org.apache.spark.sql.connector.write.RowLevelOperationInfo;

/** Takes DELETE, UPDATE and MERGE. */
interface ChangeableRows extends SupportsRowLevelOperations {
  Table stored();

  @Override
  default RowLevelOperationBuilder newRowLevelOperationBuilder(RowLevelOperationInfo info) {
    return () -> new RowOperation(name(), stored(), info.command());
  }
}
