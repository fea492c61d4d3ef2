package io.millrace.core.scan.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.options.Options;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks the merge kernels against a sorted map that the runs are put into, oldest first. */
final class KeyMergeTest {
  private static final Comparator<List<Object>> KEY_ORDER =
      (left, right) -> Arrays.compare(left.toArray(), right.toArray(), KeyMergeTest::compare);

  @ParameterizedTest
  @EnumSource(KeyShape.class)
  void theNewestRecordOfEachKeyWins(KeyShape shape) {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      List<List<List<Object>>> runs = drawRuns(shape, random);
      Map<List<Object>, Place> newest = new TreeMap<>(KEY_ORDER);
      for (int run = 0; run < runs.size(); run++) {
        for (int row = 0; row < runs.get(run).size(); row++) {
          newest.put(runs.get(run).get(row), new Place(run, row));
        }
      }
      List<Place> expected = List.copyOf(newest.values());
      int chunkRows = 1 + random.nextInt(seed % 2 == 0 ? 8 : 400);

      assertThat(merge(runs, chunkRows, true)).as("ordered, seed %d", seed).isEqualTo(expected);
      List<Place> survivors = merge(runs, chunkRows, false);
      survivors.sort(Comparator.comparing(at -> runs.get(at.run()).get(at.row()), KEY_ORDER));
      assertThat(survivors).as("unordered, seed %d", seed).isEqualTo(expected);
    }
  }

  /** One run with most keys, and others with few, some or nearly all of them. */
  private static List<List<List<Object>>> drawRuns(KeyShape shape, Random random) {
    NavigableSet<List<Object>> keys = new TreeSet<>(KEY_ORDER);
    IntStream.range(0, 600).forEach(i -> keys.add(shape.draw(random)));
    int percent = List.of(1, 20, 95).get(random.nextInt(3));
    List<List<List<Object>>> runs = new ArrayList<>();
    runs.add(keys.stream().filter(key -> random.nextInt(10) > 0).toList());
    for (int i = random.nextInt(random.nextBoolean() ? 4 : 30); i >= 0; i--) {
      runs.add(keys.stream().filter(key -> random.nextInt(100) < percent).toList());
    }
    Collections.shuffle(runs, random);
    return runs;
  }

  private static List<Place> merge(List<List<List<Object>>> keys, int chunkRows, boolean ordered) {
    List<Object> sample = keys.stream().flatMap(List::stream).findFirst().orElseThrow();
    List<Field> fields =
        IntStream.range(0, sample.size())
            .mapToObj(
                i ->
                    new Field(
                        i,
                        "k" + i,
                        sample.get(i) instanceof Long ? AtomicType.BIGINT : AtomicType.BYTES))
            .toList();
    List<String> names = fields.stream().map(Field::name).toList();
    TableSchema schema =
        new TableSchema(0, fields, fields.size(), List.of(), names, Options.EMPTY, null, 0);
    List<ListRun> runs =
        IntStream.range(0, keys.size())
            .mapToObj(age -> new ListRun(fields, keys.get(age), age, chunkRows))
            .toList();
    KeyMerge merge = new KeyMerge(new MergeRules(schema), runs, ordered);
    List<Place> winners = new ArrayList<>();
    int[] found = new int[chunkRows * runs.size()];
    while (merge.nextWindow()) {
      for (int i = 0, count = ordered ? merge.nextWinners(false, found) : 0; i < count; i++) {
        int run = Refs.chunk(found[i]);
        winners.add(new Place(run, runs.get(run).from + Refs.row(found[i])));
      }
      for (int run = 0; run < runs.size() && !ordered; run++) {
        int count = merge.finishedChunk(run) ? merge.survivors(run, false, found) : 0;
        for (int i = 0; i < count; i++) {
          winners.add(new Place(run, runs.get(run).from + found[i]));
        }
      }
    }
    return winners;
  }

  private static int compare(Object left, Object right) {
    return left instanceof Long number
        ? number.compareTo((Long) right)
        : Arrays.compareUnsigned((byte[]) left, (byte[]) right);
  }

  private record Place(int run, int row) {}

  enum KeyShape {
    DENSE_NUMBER,
    ANY_NUMBER,
    SHORT_BYTES,
    LONG_BYTES,
    TWO_NUMBERS,
    TWO_WIDE_NUMBERS,
    PATH_AND_NUMBER,
    NUMBER_AND_BYTES_TWICE;

    List<Object> draw(Random random) {
      return switch (this) {
        case DENSE_NUMBER -> List.of(random.nextLong(-400, 400));
        case ANY_NUMBER -> List.of(wide(random));
        case SHORT_BYTES -> List.of(bytes(random, 0, 8));
        case LONG_BYTES -> List.of(bytes(random, random.nextInt(3) * 9, 20));
        case TWO_NUMBERS -> List.of(random.nextLong(-99, 99), random.nextLong(-3, 4));
        case TWO_WIDE_NUMBERS -> List.of(wide(random), wide(random));
        case PATH_AND_NUMBER -> List.of(bytes(random, 45, 3), random.nextLong(1000));
        case NUMBER_AND_BYTES_TWICE ->
            List.of(random.nextLong(3), bytes(random, 11, 2), bytes(random, 0, 5));
      };
    }

    private static long wide(Random random) {
      long near = List.of(Long.MIN_VALUE, 0L, random.nextLong()).get(random.nextInt(3));
      return near + random.nextInt(-2, 3);
    }

    /** The bytes 00, 01 and FF, which padding and signs get wrong, after a common prefix. */
    private static byte[] bytes(Random random, int common, int mostAfter) {
      byte[] bytes = new byte[common + random.nextInt(mostAfter + 1)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) (i < common ? 'p' : random.nextInt(-1, 2));
      }
      return bytes;
    }
  }

  private static final class ListRun implements Run {
    private final List<Field> fields;
    private final List<List<Object>> keys;
    private final Chunk.FileAge age;
    private final int chunkRows;
    private int from;
    private int to;

    ListRun(List<Field> fields, List<List<Object>> keys, int age, int chunkRows) {
      this.fields = fields;
      this.keys = keys;
      this.age = new Chunk.FileAge(age, 0, false, "");
      this.chunkRows = chunkRows;
    }

    @Override
    public Optional<Chunk> nextChunk() {
      from = to;
      to = Math.min(keys.size(), from + chunkRows);
      Vector[] columns = Vectors.of(fields);
      for (List<Object> key : keys.subList(from, to)) {
        for (int i = 0; i < columns.length; i++) {
          if (key.get(i) instanceof byte[] bytes) {
            ((BytesVector) columns[i]).append(bytes, 0, bytes.length);
          } else {
            ((LongVector) columns[i]).append((Long) key.get(i));
          }
        }
      }
      return Optional.of(new Chunk(to - from, List.of(columns), List.of(), null, null, age))
          .filter(chunk -> chunk.size() > 0);
    }
  }
}
