package io.millrace.spark.source;

import io.millrace.core.api.PlannedScan;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.spark.internal.Catalyst;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * {@code COUNT(*)} where manifests cannot tell: tasks add up the sizes of their batches, and Spark
 * sums those instead of visiting each row.
 *
 * @param rows the scan to count, which has no columns
 */
record CountScan(MillraceScan rows) implements Scan, Batch, ScannedRows.Provider {
  private static final List<Field> COUNT =
      List.of(new Field(0, "COUNT(*)", AtomicType.BIGINT.notNull()));

  /** Spark sees that a task was cancelled only between rows. */
  private static final int BATCHES_PER_ROW = 256;

  static boolean answers(Aggregation aggregation) {
    AggregateFunc[] functions = aggregation.aggregateExpressions();
    return aggregation.groupByExpressions().length == 0
        && functions.length == 1
        && functions[0] instanceof CountStar;
  }

  /**
   * A row count as numbers for Spark to sum. Spark passes COUNT(DISTINCT constant) off as COUNT(*),
   * and then sums only the distinct numbers. So these are chosen to be right either way: all of
   * them add up to the count, and the distinct ones, of any number of counts, to 1 if there is a
   * row.
   */
  static List<Long> terms(long count) {
    if (count < 2) {
      return List.of(count);
    }
    long rest = count - 1;
    return rest == 1 ? List.of(1L, 1L) : List.of(1L, rest, rest, -rest);
  }

  @Override
  public StructType readSchema() {
    return SparkTypes.toSpark(COUNT);
  }

  @Override
  public ScannedRows scanned() {
    return rows.scanned();
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  /** Plans at least one, since the sum of no counts would be null. */
  @Override
  public InputPartition[] planInputPartitions() {
    InputPartition[] partitions = rows.planInputPartitions();
    return partitions.length > 0
        ? partitions
        : new InputPartition[] {new TaskReaders.Input(PlannedScan.Task.EMPTY, null)};
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new Counters(rows.createReaderFactory());
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return rows.supportedCustomMetrics();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    return rows.reportDriverMetrics();
  }

  @Override
  public String description() {
    return rows.description() + ", Aggregates: [COUNT(*)]";
  }

  private record Counters(PartitionReaderFactory rows) implements PartitionReaderFactory {
    @Override
    public PartitionReader<InternalRow> createReader(InputPartition partition) {
      return new Counter(rows.createColumnarReader(partition));
    }
  }

  /** Gives one or more rows, whose sum is the count. */
  private static final class Counter implements PartitionReader<InternalRow> {
    private final PartitionReader<ColumnarBatch> batches;
    private boolean ended;
    private Iterator<Long> terms = Collections.emptyIterator();
    private long term;

    Counter(PartitionReader<ColumnarBatch> batches) {
      this.batches = batches;
    }

    @Override
    public boolean next() throws IOException {
      if (!terms.hasNext()) {
        if (ended) {
          return false;
        }
        terms = terms(countSome()).iterator();
      }
      term = terms.next();
      return true;
    }

    private long countSome() throws IOException {
      long count = 0;
      for (int i = 0; i < BATCHES_PER_ROW && !ended; i++) {
        ended = !batches.next();
        count += ended ? 0 : batches.get().numRows();
      }
      return count;
    }

    @Override
    public InternalRow get() {
      return Catalyst.rowOf(term);
    }

    @Override
    public CustomTaskMetric[] currentMetricsValues() {
      return batches.currentMetricsValues();
    }

    @Override
    public void close() throws IOException {
      batches.close();
    }
  }
}
