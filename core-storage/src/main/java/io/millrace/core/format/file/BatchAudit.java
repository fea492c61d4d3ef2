package io.millrace.core.format.file;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StatsCollector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Enforces NOT NULL and gathers statistics, for the formats whose encoders do neither. */
public final class BatchAudit {
  private final List<Field> columns;
  private final Map<Integer, StatsCollector> collectors = new HashMap<>();

  public BatchAudit(List<Field> columns) {
    this.columns = columns;
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).type() instanceof AtomicType atomic) {
        collectors.put(i, new StatsCollector(atomic));
      }
    }
  }

  public void add(Batch batch) {
    for (int i = 0; i < columns.size(); i++) {
      check(columns.get(i).name(), columns.get(i).type(), batch.column(i), batch.rowCount(), null);
    }
    collectors.forEach(
        (column, stats) -> stats.add((FlatVector) batch.column(column), 0, batch.rowCount()));
  }

  /** Takes in rows that are not decoded, by what {@link #stats} gave for them. */
  public void add(List<ColumnStats> exact) {
    collectors.forEach((column, stats) -> stats.add(exact.get(column)));
  }

  /** What {@link DataFileWriter.Summary} promises of each column. */
  public List<ColumnStats> stats() {
    return IntStream.range(0, columns.size())
        .mapToObj(collectors::get)
        .map(collector -> collector == null ? ColumnStats.UNKNOWN : collector.stats())
        .toList();
  }

  private static void check(
      String name, DataType type, Vector values, int count, @Nullable Vector owner) {
    if (!type.nullable() && values.mayHaveNulls()) {
      for (int row = 0; row < count; row++) {
        if (values.isNull(row) && (owner == null || !owner.isNull(row))) {
          throw StoredFields.nullValue(name);
        }
      }
    }
    if (type instanceof RowType struct) {
      for (int i = 0; i < struct.fields().size(); i++) {
        Field member = struct.fields().get(i);
        Vector memberValues = ((StructVector) values).member(i);
        check(name + "." + member.name(), member.type(), memberValues, count, values);
      }
    } else if (values instanceof ListVector list) {
      int elementCount = list.start(count);
      if (type instanceof MapType map) {
        RowType entry = MapType.of(map.key().notNull(), map.value()).entry();
        check(name, entry, list.elements(), elementCount, null);
      } else {
        check(name + ".element", ((ArrayType) type).element(), list.elements(), elementCount, null);
      }
    }
  }
}
