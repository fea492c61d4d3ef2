package io.millrace.benchmarks;

import io.millrace.core.commit.Transaction;
import io.millrace.core.fs.Location;
import io.millrace.core.fs.Storage;
import io.millrace.core.options.Options;
import io.millrace.core.predicate.Predicate;
import io.millrace.core.stream.Position;
import io.millrace.core.stream.TableStream;
import io.millrace.core.table.Table;
import io.millrace.core.table.TableDefinition;
import io.millrace.core.table.TableWrite;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.types.AtomicType;
import io.millrace.core.types.Field;
import io.millrace.core.vector.Batch;
import io.millrace.core.vector.LongVector;
import io.millrace.core.vector.Vector;
import io.millrace.core.write.TaskWriter;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/**
 * Makes many small commits through the engine's own API, with a poll after each, to show whether
 * either slows down as history grows. The table compacts, and no snapshot is old enough to expire.
 */
record EnduranceJob(String warehouse) implements Work<EnduranceJob.Result> {
  static final int COMMITS = 2000;
  static final int SAMPLE = 200;
  static final int UNTIMED = 100;

  private static final int ROWS_PER_COMMIT = 100;
  private static final int KEYS = 100_000;
  private static final List<Field> FIELDS =
      List.of(new Field(0, "id", AtomicType.BIGINT), new Field(1, "n", AtomicType.BIGINT));

  /** The milliseconds of each commit with its upkeep, and of the poll and plan after it. */
  record Result(List<Double> commits, List<Double> polls) implements Serializable {}

  @Override
  public Result perform(Supplier<SparkSession> spark, Consumer<String> progress) {
    // A first table warms the JVM, which would otherwise hide a slowing by growing faster.
    measure("warm-up", COMMITS / 2);
    return measure("endurance", COMMITS);
  }

  @Override
  public Class<Result> resultType() {
    return Result.class;
  }

  private Result measure(String name, int count) {
    Location root = Location.of(Path.of(warehouse, name));
    TableDefinition definition =
        new TableDefinition(FIELDS, List.of(), Map.of("primary-key", "id", "bucket", "2"), null);
    Table table = Table.create(Storage.at(root), root, name, definition).orElseThrow();
    TableStream stream =
        new TableStream(table, table.schema(), Options.EMPTY, TaskRunner.SEQUENTIAL);
    Position position = stream.start();
    Random random = new Random(0);
    Result result = new Result(new ArrayList<>(), new ArrayList<>());
    for (int commit = 0; commit < count; commit++) {
      long start = System.nanoTime();
      commit(table, commit, random);
      long committed = System.nanoTime();
      Position end = stream.advance(position, true);
      if (stream.plan(position, end, Predicate.always(), Worker.CORES).rowCount() == 0) {
        throw new BenchmarkException("The stream missed commit " + commit);
      }
      position = end;
      result.commits.add((committed - start) / 1e6);
      result.polls.add((System.nanoTime() - committed) / 1e6);
    }
    return result;
  }

  private static void commit(Table table, int version, Random random) {
    TableWrite write = table.newWrite(Options.EMPTY).once(new Transaction("endurance", version));
    Vector[] columns = Vector.of(FIELDS);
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
