package io.millrace.spark.sink;

import io.millrace.core.options.Options;
import io.millrace.core.table.Table;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** Builds an insert into an append table, or an upsert into a key table. */
public final class MillraceWriteBuilder implements WriteBuilder {
  private final Table table;
  private final Options options;

  public MillraceWriteBuilder(Table table, LogicalWriteInfo info) {
    this.table = table;
    this.options = new Options(info.options().asCaseSensitiveMap());
  }

  @Override
  public Write build() {
    table.requireWritable();
    return new Write() {
      @Override
      public String description() {
        return "MillraceWrite " + table.name();
      }

      @Override
      public BatchWrite toBatch() {
        return new AppendWrite(table.newWrite(options));
      }
    };
  }
}
