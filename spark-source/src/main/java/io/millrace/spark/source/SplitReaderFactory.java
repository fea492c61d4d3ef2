package io.millrace.spark.source;

import io.millrace.core.read.ReadSpec;
import io.millrace.core.types.Field;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What all tasks of a scan share. Spark ships it with each stage. */
record SplitReaderFactory(ReadSpec spec, List<Field> columns) implements PartitionReaderFactory {
  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new SplitReader(spec, ((SplitPartition) partition).split(), columns);
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new IllegalStateException("Millrace scans are always columnar");
  }
}
