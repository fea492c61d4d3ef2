package io.millrace.core.value.vector;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatsCollectorTest {
  @Test
  void agreesWithSortingTheValues() {
    for (long seed = 0; seed < 300; seed++) {
      RandomData data = new RandomData(seed);
      AtomicType type = data.oneOf(RandomData.ATOMIC_TYPES);
      StatsCollector collector = new StatsCollector(type);
      FlatVector vector = (FlatVector) Vectors.of(type);
      List<Value> cells = new ArrayList<>();
      for (int round = 0; round < 4; round++) {
        if (data.oneIn(3)) {
          collector.reset();
          cells.clear();
        }
        vector.clear();
        int count = data.random().nextInt(30);
        for (int i = 0; i < count; i++) {
          Rows.append(vector, data.cell(type));
        }
        int from = data.random().nextInt(count + 1);
        int to = from + data.random().nextInt(count - from + 1);
        collector.add(vector, from, to);
        IntStream.range(from, to).forEach(row -> cells.add(vector.valueAt(row)));

        List<Value> sorted = cells.stream().filter(Objects::nonNull).sorted().toList();
        assertThat(collector.stats())
            .as("seed %d", seed)
            .isEqualTo(
                new ColumnStats(
                    sorted.isEmpty() ? null : sorted.get(0),
                    sorted.isEmpty() ? null : sorted.get(sorted.size() - 1),
                    (long) cells.size() - sorted.size()));
      }
    }
  }
}
