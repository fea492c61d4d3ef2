package io.millrace.core.migrate;

import io.millrace.core.format.index.FileIndexWriter;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.StatsCollector;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Reads all of a file as queries will, which shows that they can. It also gives exact statistics:
 * those of a footer may be absent, shortened, in another order, or blind to NaN.
 */
final class FileSurvey {
  private FileSurvey() {}

  /** The statistics of each column. The indexes get the rows for as long as they have room. */
  static List<ColumnStats> run(List<Field> fields, BatchReader rows, FileIndexWriter indexes) {
    // A nested column gets only its nulls counted.
    List<StatsCollector> collectors =
        fields.stream()
            .map(
                field ->
                    new StatsCollector(
                        field.type() instanceof AtomicType atomic ? atomic : AtomicType.BYTES))
            .toList();
    for (Optional<Batch> next = rows.next(); next.isPresent(); next = rows.next()) {
      Batch batch = next.get();
      for (int column = 0; column < fields.size(); column++) {
        collect(collectors.get(column), batch.column(column), batch.rowCount());
      }
      if (!indexes.isFull()) {
        indexes.write(batch);
      }
    }
    return collectors.stream().map(StatsCollector::stats).toList();
  }

  private static void collect(StatsCollector collector, Vector values, int count) {
    if (values instanceof FlatVector flat) {
      collector.add(flat, 0, count);
    } else {
      collector.add(
          new ColumnStats(null, null, IntStream.range(0, count).filter(values::isNull).count()));
    }
  }
}
