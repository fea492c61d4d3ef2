package io.millrace.benchmarks.streams;

import io.millrace.benchmarks.harness.BenchmarkException;
import io.millrace.benchmarks.harness.Worker;
import io.millrace.core.api.Table;
import io.millrace.core.commit.TableWrite;
import io.millrace.core.commit.Transaction;
import io.millrace.core.io.ResolvingStorage;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.stream.Position;
import io.millrace.core.stream.TableStream;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import io.millrace.core.version.Feed;
import io.millrace.core.write.TaskWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The part of {@link EnduranceJob} that needs the engine, which only a worker's class path has. */
final class SmallCommits {
  private static final int ROWS_PER_COMMIT = 100;
  private static final int KEYS = 100_000;
  private static final List<Field> FIELDS =
      List.of(new Field(0, "id", AtomicType.BIGINT), new Field(1, "n", AtomicType.BIGINT));

  private SmallCommits() {}

  static EnduranceJob.Result measure(String warehouse, String name, int count) {
    Location root = Location.of(Path.of(warehouse, name));
    TableDefinition definition =
        new TableDefinition(FIELDS, List.of(), Map.of("primary-key", "id", "bucket", "2"), null);
    Table table = Table.create(ResolvingStorage.DEFAULT, root, name, definition).orElseThrow();
    TableStream stream =
        new TableStream(
            table.store(),
            table.schema(),
            Feed.NEW_ROWS,
            Options.EMPTY,
            TaskRunner.SEQUENTIAL,
            null);
    Position position = stream.start();
    Random random = new Random(0);
    EnduranceJob.Result result = new EnduranceJob.Result(new ArrayList<>(), new ArrayList<>());
    for (int commit = 0; commit < count; commit++) {
      long start = System.nanoTime();
      commit(table, commit, random);
      long committed = System.nanoTime();
      Position end = stream.advance(position, true);
      if (stream.plan(position, end, Predicate.always(), Worker.CORES).rowCount() == 0) {
        throw new BenchmarkException("The stream missed commit " + commit);
      }
      position = end;
      result.commits().add((committed - start) / 1e6);
      result.polls().add((System.nanoTime() - committed) / 1e6);
    }
    return result;
  }

  private static void commit(Table table, int version, Random random) {
    TableWrite write = table.newWrite(Options.EMPTY).once(new Transaction("endurance", version));
    Vector[] columns = Vectors.of(FIELDS);
    for (int row = 0; row < ROWS_PER_COMMIT; row++) {
      ((LongVector) columns[0]).append(random.nextInt(KEYS));
      ((LongVector) columns[1]).append(version);
    }
    try (TaskWriter writer = write.newTaskWriter(0)) {
      writer.write(Batch.of(columns, ROWS_PER_COMMIT));
      write.commit(writer.finish(), TaskRunner.SEQUENTIAL);
    }
  }
}
