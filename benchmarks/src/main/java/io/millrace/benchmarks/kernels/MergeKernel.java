package io.millrace.benchmarks.kernels;

import io.millrace.core.options.Options;
import io.millrace.core.scan.merge.Chunk;
import io.millrace.core.scan.merge.KeyMerge;
import io.millrace.core.scan.merge.MergeRules;
import io.millrace.core.scan.merge.Run;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Merges a run of all keys with newer runs that rewrite some. An operation is a distinct key. */
@State(Scope.Thread)
public class MergeKernel {
  private static final int KEYS = 1 << SampleKey.BITS;
  private static final int CHUNK_ROWS = 4096;

  @Param public SampleKey key = SampleKey.LONG;

  @Param("5")
  public int runs;

  @Param("20")
  public int rewrittenPercent;

  private final List<List<Chunk>> chunksOfRuns = new ArrayList<>();
  private final int[] rows = new int[CHUNK_ROWS];

  @Setup
  public void makeRuns() {
    SplittableRandom random = new SplittableRandom(1);
    int[] lastRun =
        IntStream.range(0, KEYS)
            .map(number -> random.nextInt(100) < rewrittenPercent ? random.nextInt(1, runs) : 0)
            .toArray();
    for (int run = 0; run < runs; run++) {
      int age = run;
      IntStream numbers = IntStream.range(0, KEYS).filter(n -> age == 0 || lastRun[n] == age);
      chunksOfRuns.add(chunks(numbers.toArray(), new Chunk.FileAge(run, 0, false, "run-" + run)));
    }
  }

  /** As a query merges: it finds each run's surviving rows. */
  @Benchmark
  @OperationsPerInvocation(KEYS)
  public int survivors() {
    KeyMerge merge = open(false);
    int count = 0;
    while (merge.nextWindow()) {
      for (int run = 0; run < runs; run++) {
        count += merge.finishedChunk(run) ? merge.survivors(run, false, rows) : 0;
      }
    }
    return checked(count);
  }

  /** As a compaction merges: it lists the winners in key order. */
  @Benchmark
  @OperationsPerInvocation(KEYS)
  public int winners() {
    KeyMerge merge = open(true);
    int count = 0;
    while (merge.nextWindow()) {
      for (int more = 1; more > 0; count += more) {
        more = merge.nextWinners(false, rows);
      }
    }
    return checked(count);
  }

  private List<Chunk> chunks(int[] numbers, Chunk.FileAge age) {
    List<Chunk> chunks = new ArrayList<>();
    for (int from = 0; from < numbers.length; from += CHUNK_ROWS) {
      int size = Math.min(CHUNK_ROWS, numbers.length - from);
      Vector[] columns = Vectors.of(key.fields());
      for (int row = 0; row < size; row++) {
        key.append(columns, numbers[from + row]);
      }
      chunks.add(new Chunk(size, List.of(columns), List.of(), null, null, age));
    }
    return chunks;
  }

  private KeyMerge open(boolean ordered) {
    List<Field> fields = key.fields();
    List<String> names = fields.stream().map(Field::name).toList();
    TableSchema schema = new TableSchema(0, fields, 1, List.of(), names, Options.EMPTY, null, 0);
    return new KeyMerge(
        new MergeRules(schema), chunksOfRuns.stream().map(MergeKernel::run).toList(), ordered);
  }

  private static Run run(List<Chunk> chunks) {
    Iterator<Chunk> rest = chunks.iterator();
    return () -> rest.hasNext() ? Optional.of(rest.next()) : Optional.empty();
  }

  private static int checked(int count) {
    if (count != KEYS) {
      throw new IllegalStateException("The merge gave %d rows for %d keys.".formatted(count, KEYS));
    }
    return count;
  }
}
