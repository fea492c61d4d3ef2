package io.millrace.spark.source;

import io.millrace.core.scan.read.ReadSpec;
import java.io.Serializable;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What all tasks of a scan share. Spark ships it with each stage. */
record SplitReaderFactory(Specs specs) implements PartitionReaderFactory {
  static SplitReaderFactory of(ReadSpec spec) {
    return new SplitReaderFactory(partition -> spec);
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    ReadSpec spec = specs.apply(partition);
    return new SplitReader(spec, ((SplitPartition) partition).split(), spec.columns());
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new IllegalStateException("Millrace scans are always columnar");
  }

  interface Specs extends Function<InputPartition, ReadSpec>, Serializable {}
}
