package io.millrace.spark.sink;

import io.millrace.core.api.Table;
import io.millrace.core.api.WriteJob;
import io.millrace.spark.source.ScannedRows;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.spark.sql.connector.write.Write;

/**
 * A write that is told, before it runs, what its query reads of the same table, and how large it
 * is.
 */
public abstract class DependentWrite implements Write {
  private final Table table;
  private List<WriteJob.Read> reads = List.of();

  private LongSupplier inputBytes = () -> 0;
  private LongSupplier inputRows = () -> 0;

  DependentWrite(Table table) {
    this.table = table;
  }

  /** A named version, another branch and another table stay as they are whatever is committed. */
  public boolean dependsOn(ScannedRows rows) {
    return rows.isNewest() && rows.version().isOf(table.location(), table.branch());
  }

  public void setReads(List<WriteJob.Read> all) {
    reads = List.copyOf(all);
  }

  /** Each estimate is 0 if it is unknown. */
  public void setInput(LongSupplier bytes, LongSupplier rows) {
    inputBytes = bytes;
    inputRows = rows;
  }

  WriteJob withInput(WriteJob job) {
    return job.expecting(inputBytes, inputRows);
  }

  List<WriteJob.Read> reads() {
    return reads;
  }
}
