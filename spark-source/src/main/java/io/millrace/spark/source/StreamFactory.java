package io.millrace.spark.source;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;

/** Makes the stream of a scan. The catalog passes it in, since streams are built on this module. */
@FunctionalInterface
public interface StreamFactory {
  MicroBatchStream open(
      Table table,
      TableView view,
      TableSchema analyzed,
      List<Field> columns,
      Options options,
      String checkpoint);
}
