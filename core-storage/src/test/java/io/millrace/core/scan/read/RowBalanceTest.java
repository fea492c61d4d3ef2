package io.millrace.core.scan.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowBalanceTest {
  @ParameterizedTest
  @ValueSource(longs = {10_000, 1 << 30})
  void eachOldRowTakesAwayOneEqualNewRowHoweverLittleMemoryThereIs(long memory) {
    Random random = new Random(memory);
    int[] values = random.ints(20_000, 0, 4000).map(value -> value < 2000 ? 0 : value).toArray();
    int[] surplus = new int[4000];
    try (RowBalance balance = new RowBalance(values.length, memory)) {
      for (int row = 0; row < values.length; row++) {
        SplittableRandom hash = new SplittableRandom(values[row]);
        balance.add(hash.nextLong(), hash.nextLong(), row % 2 == 1, row % 2, row);
        surplus[values[row]] += row % 2 == 1 ? 1 : -1;
      }
      int unmatched = IntStream.of(surplus).map(Math::abs).sum();
      List<Integer> rows = new ArrayList<>();
      balance.forEachUnmatched(
          (file, row) -> {
            surplus[values[row]] -= file == 1 ? 1 : -1;
            rows.add(row);
          });

      assertThat(surplus).containsOnly(0);
      assertThat(rows).hasSize(unmatched);
    }
  }
}
