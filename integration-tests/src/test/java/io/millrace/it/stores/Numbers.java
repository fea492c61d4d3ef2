package io.millrace.it.stores;

import io.millrace.core.api.Table;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.read.ReadMetrics;
import io.millrace.core.scan.read.ReadSpec;
import io.millrace.core.scan.read.SplitOpener;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.core.version.TableVersion;
import io.millrace.core.write.TaskWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table of one column of numbers, written and read through the engine alone. */
final class Numbers {
  static final List<Field> FIELDS = List.of(new Field(0, "n", AtomicType.BIGINT));
  static final TableDefinition DEFINITION =
      new TableDefinition(FIELDS, List.of(), Map.of("write-only", "true"), null);

  private Numbers() {}

  static void append(Table table, long number) {
    TableWrite write = table.newWrite(Options.EMPTY);
    Vector[] columns = Vectors.of(FIELDS);
    ((LongVector) columns[0]).append(number);
    try (TaskWriter writer = write.newTaskWriter(0)) {
      writer.write(Batch.of(columns, 1));
      write.commit(writer.finish(), TaskRunner.SEQUENTIAL);
    }
  }

  static List<Long> read(Table table) {
    TableVersion version = table.version(Options.EMPTY);
    ScanPlan plan = version.plan(Predicate.always(), 1);
    ReadSpec spec = version.readSpec(plan, FIELDS, Predicate.always());
    List<Long> numbers = new ArrayList<>();
    for (var split : plan.splits()) {
      try (BatchReader reader = SplitOpener.open(spec, split, new ReadMetrics())) {
        for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
          for (int row = 0; row < batch.get().rowCount(); row++) {
            numbers.add(((LongVector) batch.get().columns().get(0)).get(row));
          }
        }
      }
    }
    return numbers;
  }
}
