package io.millrace.core.maintenance.compact;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Compactor;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.Sections;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Value;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories in which Millrace and Paimon take turns, against a map of the expected rows. */
class CompactionModelTest {
  private static final List<String> ENGINES =
      List.of(
          "merge-engine=deduplicate",
          "merge-engine=first-row",
          "merge-engine=partial-update;partial-update.remove-record-on-delete=true",
          "merge-engine=aggregation;fields.v.aggregate-function=sum;aggregation.remove-record-on-delete=true",
          "merge-engine=deduplicate;deletion-vectors.enabled=true");

  @TempDir(factory = InMemory.class)
  Path directory;

  private final Map<List<Object>, Integer> expected = new HashMap<>();

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("millrace.seeds", 5));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void rowsAndLevelsSurviveAnyHistory(long seed) throws Exception {
    RandomData data = new RandomData(seed);
    String engine = ENGINES.get((int) (seed % ENGINES.size()));
    int trigger = data.oneOf(List.of(2, 3, 5));
    PaimonTable paimon =
        PaimonTable.create(
            directory,
            "primary-key=p,k;bucket=%d;target-file-size=%s;read.batch-size=200;num-sorted-run.compaction-trigger=%d;%s"
                .formatted(
                    data.oneOf(List.of(1, 2)),
                    data.oneOf(List.of("3kb", "20kb", "1mb")),
                    trigger,
                    engine));
    Table table = paimon.inMillrace();
    boolean needsLookup = MergeOptions.needsLookup(table.schema().options());
    boolean folds = table.schema().options().get(MergeOptions.ENGINE).folds();
    // Paimon's own partial merges bring back the values of a removed row.
    String paimonOptions = folds ? "write-only=true" : "";
    TaskRunner runner = Layouts.runner(data.oneOf(List.of(1, 3)), count -> {});

    for (int step = 0; step < 20; step++) {
      List<List<Object>> rows = draw(data, step == 0 ? 3000 : data.oneOf(List.of(5, 60, 600)));
      if (data.oneIn(6) && !engine.contains("first-row")) {
        // An aggregate starts again from the values of a delete.
        paimon.write(
            List.of(),
            rows.stream().map(row -> Rows.of(row.get(0), row.get(1), 0)).toList(),
            paimonOptions);
        rows.forEach(row -> expected.remove(row.subList(0, 2)));
      } else if (data.oneIn(8)) {
        paimon.write(rows, List.of(), paimonOptions);
        apply(engine, rows);
      } else if (data.oneIn(12)) {
        new Compactor(table.store(), runner).full();
        Layouts.buckets(table)
            .values()
            .forEach(files -> assertThat(SortedRun.of(files)).hasSize(1));
      } else {
        Set<ManifestEntry> before = Set.copyOf(table.newestVersion().files());
        Layouts.write(table, rows, runner);
        apply(engine, rows);
        table.newestVersion().files().stream()
            .filter(entry -> !before.contains(entry))
            .map(entry -> SortedRun.of(Layouts.buckets(table).get(entry.bucket())))
            .forEach(
                runs -> {
                  assertThat(runs).hasSizeLessThanOrEqualTo(trigger + 3);
                  assertThat(needsLookup && runs.get(0).level() == 0).isFalse();
                });
      }
      Tables.assertSameRows("step " + step, Tables.read(table), expectedRows());
      Layouts.buckets(table).values().forEach(files -> assertLevels(table, files));
    }
    Tables.assertSameRows("Paimon", paimon.readInPaimon(), expectedRows());
    compactInPaimon(paimon);
    Tables.assertSameRows("after Paimon's compaction", Tables.read(table), expectedRows());
  }

  private static void assertLevels(Table table, List<DataFile> files) {
    for (SortedRun run : SortedRun.of(files)) {
      assertThat(Sections.of(table.schema().keyFields(), run.files())).hasSameSizeAs(run.files());
      if (run.level() >= CompactionOptions.topLevel(table.schema().options())) {
        assertThat(run.files()).noneMatch(DataFile::mayHaveRetractions);
      }
    }
  }

  private static void compactInPaimon(PaimonTable paimon) throws Exception {
    Set<Bucket> buckets = Layouts.buckets(paimon.inMillrace()).keySet();
    paimon.write(
        "",
        write -> {
          for (Bucket bucket : buckets) {
            write.compact(
                org.apache.paimon.utils.SerializationUtils.deserializeBinaryRow(
                    bucket.partition().wrap().array()),
                bucket.number(),
                true);
          }
        });
  }

  /** Distinct keys from a stretch of the key space, so that some files overlap and some do not. */
  private static List<List<Object>> draw(RandomData data, int count) {
    int partition = data.oneIn(5) ? 1 : 0;
    int from = data.random().nextInt(4000);
    return data.random()
        .ints(count, from, from + count * data.oneOf(List.of(1, 4)))
        .distinct()
        .mapToObj(k -> Rows.of(partition, k, data.random().nextInt(1_000_000)))
        .toList();
  }

  private void apply(String engine, List<List<Object>> rows) {
    for (List<Object> row : rows) {
      expected.merge(
          row.subList(0, 2),
          (int) ((Value) row.get(2)).asLong(),
          (old, next) ->
              engine.contains("first-row") ? old : engine.contains("sum") ? old + next : next);
    }
  }

  private List<List<Object>> expectedRows() {
    return expected.entrySet().stream()
        .map(row -> Rows.of(row.getKey().get(0), row.getKey().get(1), row.getValue()))
        .toList();
  }
}
