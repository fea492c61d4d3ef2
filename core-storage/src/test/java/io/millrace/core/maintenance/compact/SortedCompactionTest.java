package io.millrace.core.maintenance.compact;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Compactor;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SortedCompactionTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {0, 1, 2, 3, 4, 5})
  void rowsOfAnyTypeSurviveAndComeInOrder(long seed) {
    RandomData data = new RandomData(seed).storableIn("parquet");
    List<Field> fields = new ArrayList<>();
    fields.add(data.field(AtomicType.INT));
    fields.add(data.field(data.oneOf(data.atomicTypes())));
    fields.addAll(data.fields(4, 2));
    Table table = Tables.create(directory, fields, List.of(), Map.of("write-only", "true"));
    Tables.write(table, data.rows(fields, 300), 3, 100);
    List<List<Object>> before = Tables.read(table);
    SortOrder.Curve curve = List.of(SortOrder.Curve.values()).get((int) seed % 3);

    sort(
        table, new SortOrder(curve, List.of(fields.get(0).name(), fields.get(1).name())), () -> {});
    Tables.assertSameRows("sorted", Tables.read(table), before);
    if (curve == SortOrder.Curve.ORDER) {
      assertThat(
              Tables.read(table).stream()
                  .map(row -> row.get(0) == null ? Long.MIN_VALUE : number(row, 0))
                  .toList())
          .isSorted();
    }
  }

  @ParameterizedTest
  @CsvSource({"ZORDER, false", "HILBERT, true"})
  void curvesKeepNeighboursTogetherWhateverTheRanges(
      SortOrder.Curve curve, boolean stepsAreAdjacent) throws Exception {
    Table table = PaimonTable.create(directory, "").inMillrace();
    Tables.write(
        table,
        IntStream.range(0, 256).mapToObj(i -> Rows.of(0, i % 16 - 8, i / 16 * 1000)).toList());

    sort(table, new SortOrder(curve, List.of("k", "V")), () -> {});
    List<List<Object>> rows = Tables.read(table);
    for (int from = 0; from < 256; from += 16) {
      for (int column : List.of(1, 2)) {
        assertThat(rows.subList(from, from + 16).stream().map(row -> row.get(column)).distinct())
            .hasSize(4);
      }
    }
    assertThat(
            IntStream.range(1, 256)
                .allMatch(
                    i ->
                        Math.abs(number(rows.get(i), 1) - number(rows.get(i - 1), 1))
                                + Math.abs(number(rows.get(i), 2) - number(rows.get(i - 1), 2))
                                    / 1000
                            == 1))
        .isEqualTo(stepsAreAdjacent);
  }

  @Test
  void aSortReplacesExactlyWhatItRead() throws Exception {
    PaimonTable paimon = PaimonTable.create(directory, "deletion-vectors.enabled=true");
    Table table = paimon.inMillrace();
    Tables.write(table, Layouts.rows(0, 0, 5, 0));
    paimon.mask(table.newestVersion().files().get(0), 0);
    Tables.write(table, Layouts.rows(1, 0, 2, 0));

    Snapshot sorted =
        sort(
            table,
            new SortOrder(SortOrder.Curve.ORDER, List.of("k")),
            () -> Tables.write(table, Layouts.rows(0, 5, 7, 0)));
    assertThat(sorted.commit().kind()).isEqualTo(Snapshot.Kind.COMPACT);
    assertThat(paimon.readInPaimon())
        .containsAll(Layouts.rows(0, 1, 7, 0))
        .containsAll(Layouts.rows(1, 0, 2, 0))
        .hasSize(8);
    Layouts.assertNoStrayFiles(table, directory);
  }

  private static long number(List<Object> row, int column) {
    return ((Value) row.get(column)).asLong();
  }

  private static Snapshot sort(Table table, SortOrder order, Runnable meanwhile) {
    RowSorter inMemory =
        new RowSorter() {
          @Override
          public <T> List<T> sort(
              String description, List<Source> sources, int ranges, Sink<T> sink) {
            List<Map.Entry<byte[], byte[]>> pairs = new ArrayList<>();
            for (Source source : sources) {
              try (RowSorter.Rows rows = source.open()) {
                while (rows.advance()) {
                  pairs.add(Map.entry(rows.key(), rows.value()));
                }
              }
            }
            meanwhile.run();
            pairs.sort(Map.Entry.comparingByKey(Arrays::compareUnsigned));
            return List.of(sink.write(pairs.stream().map(Map.Entry::getValue).iterator()));
          }
        };
    return new Compactor(table.store(), Layouts.runner(2, tasks -> {}))
        .sort(order, inMemory, Layouts.buckets(table).keySet(), Options.EMPTY)
        .orElseThrow();
  }
}
