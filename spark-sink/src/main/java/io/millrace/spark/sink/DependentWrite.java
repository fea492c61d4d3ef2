package io.millrace.spark.sink;

import io.millrace.core.api.Table;
import io.millrace.core.commit.TableRead;
import io.millrace.spark.source.ScannedRows;
import java.util.List;
import org.apache.spark.sql.connector.write.Write;

/** A write that is told, before it runs, what its query reads of the same table. */
public abstract class DependentWrite implements Write {
  private final Table table;
  private List<TableRead> reads = List.of();

  DependentWrite(Table table) {
    this.table = table;
  }

  /** A named version, another branch and another table stay as they are whatever is committed. */
  public boolean dependsOn(ScannedRows rows) {
    Table read = Table.of(rows.version().table());
    return rows.isNewest()
        && read.location().isSameAs(table.location())
        && read.branch().equals(table.branch());
  }

  public void setReads(List<TableRead> all) {
    reads = List.copyOf(all);
  }

  List<TableRead> reads() {
    return reads;
  }
}
