package io.millrace.core.format.arrow;

import io.millrace.core.format.log.LogSchema;
import io.millrace.core.format.log.StatsCodec;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.metadata.Truncation;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.StatsCollector;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Gathers each record batch's null count and bounds for the columns that the options name. */
final class StatisticsWriter {
  private static final Truncation BOUNDS = new Truncation(false, 64);

  private final List<Column> columns = new ArrayList<>();

  private record Column(int number, StatsCollector collector, ByteSink batches) {}

  StatisticsWriter(List<Field> fields, Options options) {
    List<String> names = options.find(LogOptions.STATISTICS_COLUMNS).orElse(List.of());
    Set<Integer> named =
        names.stream().map(name -> LogSchema.indexOf(fields, name)).collect(Collectors.toSet());
    for (int i = 0; i < fields.size(); i++) {
      if ((named.contains(i) || names.contains("*"))
          && fields.get(i).type() instanceof AtomicType type
          && !type.kind().isBinary()) {
        columns.add(new Column(i, new StatsCollector(type), new ByteSink()));
      }
    }
  }

  void add(Batch batch, int from, int to) {
    for (Column column : columns) {
      column.collector.add((FlatVector) batch.column(column.number), from, to);
    }
  }

  void endBatch() {
    for (Column column : columns) {
      StatsCodec.write(shortened(column.collector.stats()), column.batches);
      column.collector.reset();
    }
  }

  /** Whether a file has statistics for every column that this one is to have them for. */
  boolean canCopy(ArrowIndex source) {
    return columns.stream().allMatch(column -> source.statistics(column.number).isPresent());
  }

  void copy(ArrowIndex source) {
    for (Column column : columns) {
      column.batches.put(source.statistics(column.number).orElseThrow());
    }
  }

  void writeTo(ByteSink out) {
    out.putVarint(columns.size());
    for (Column column : columns) {
      out.putVarint(column.number);
      out.putSized(column.batches.array(), 0, column.batches.size());
    }
  }

  // Only strings are long enough to be cut.
  private static ColumnStats shortened(ColumnStats exact) {
    Value min = exact.min();
    Value max = exact.max();
    return min == null || max == null || !min.isBytes()
        ? exact
        : new ColumnStats(
            BOUNDS.lowerBound(min), BOUNDS.upperBound(max).orElse(null), exact.nullCount());
  }
}
