package io.millrace.spark.source;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;

/** A scan whose result manifests have given, and the rows that it stands for. */
record AnsweredScan(ScannedRows scanned, LocalScan answer)
    implements LocalScan, ScannedRows.Provider {
  @Override
  public StructType readSchema() {
    return answer.readSchema();
  }

  @Override
  public InternalRow[] rows() {
    return answer.rows();
  }

  @Override
  public String description() {
    return answer.description();
  }
}
