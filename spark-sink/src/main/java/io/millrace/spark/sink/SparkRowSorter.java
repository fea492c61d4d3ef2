package io.millrace.spark.sink;

import io.millrace.core.maintenance.compact.RowSorter;
import io.millrace.core.value.Packed;
import io.millrace.spark.source.SparkTaskRunner;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;

/** Sorts by Spark's range partitioning and external sort. */
public record SparkRowSorter(SparkSession spark) implements RowSorter {
  private static final StructType PAIRS =
      new StructType()
          .add("key", DataTypes.BinaryType, false)
          .add("value", DataTypes.BinaryType, false);

  @Override
  public <T> List<T> sort(String description, List<Source> sources, int ranges, Sink<T> sink) {
    return new SparkTaskRunner(spark)
        .asJob(
            description,
            context -> {
              JavaRDD<Row> rows =
                  context
                      .parallelize(
                          sources.stream().map(Packed<Source>::new).toList(), sources.size())
                      .flatMap(source -> new Pairs(source.unpack().open()));
              Column key = functions.col("key");
              return spark
                  .createDataFrame(rows, PAIRS)
                  .repartitionByRange(ranges, key)
                  .sortWithinPartitions(key)
                  .javaRDD()
                  .map(pair -> pair.<byte[]>getAs(1))
                  .mapPartitions(values -> List.of(new Packed<>(sink.write(values))).iterator());
            });
  }

  private static final class Pairs implements Iterator<Row> {
    private final Rows rows;
    private boolean hasNext;

    Pairs(Rows rows) {
      this.rows = rows;
      TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> rows.close());
      hasNext = rows.advance();
    }

    @Override
    public boolean hasNext() {
      return hasNext;
    }

    @Override
    public Row next() {
      if (!hasNext) {
        throw new NoSuchElementException();
      }
      Row pair = RowFactory.create(rows.key(), rows.value());
      hasNext = rows.advance();
      return pair;
    }
  }
}
