package io.millrace.core.maintenance.compact;

import static io.millrace.core.maintenance.compact.Layouts.files;
import static io.millrace.core.maintenance.compact.Layouts.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.api.Table;
import io.millrace.core.io.Storage;
import io.millrace.core.maintenance.Compactor;
import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.RowStats;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.ObservedStorage;
import io.millrace.core.testing.PaimonTable;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyCompactionTest {
  private static final String KEYED = "primary-key=p,k;bucket=1;";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0:1 0:1 0:1 5:1       |                                          | none",
        "0:1 0:1 0:1 0:1 0:1   |                                          | 5 to 5",
        "0:1 0:1 0:1 0:1 5:100 |                                          | 4 to 4",
        "0:1 0:1 1:9 3:20 5:99 |                                          | 3 to 2",
        "0:1 0:1 0:9 3:20 5:99 |                                          | 3 to 2",
        "0:1 2:4 3:16 4:64 5:999 |                                        | none",
        "0:1 1:4 2:16 3:64 4:256 5:999 |                                  | 2 to 1",
        "0:1 2:4 3:16 4:64 5:40 |                                         | 5 to 5",
        "0:1 0:1 0:1 0:1 9:2   |                                          | 5 to 9",
        "0:1 5:100             | force-lookup=true                        | 1 to 4",
        "0:1 1:50 5:100        | force-lookup=true                        | 2 to 4",
        "0:1 5:100             | compaction.total-size-threshold=102      | 2 to 5",
        "0:1 5:100             | compaction.total-size-threshold=101      | none",
        "0:3 5:100             | compaction.incremental-size-threshold=2  | 2 to 5",
        "0:1 5:100             | compaction.optimization-interval=1h      | 2 to 5",
        "0:1 5:100             | compaction.optimization-interval=99999d  | none"
      })
  void picksFollowTheUniversalRules(String levelsAndSizes, String option, String expected) {
    List<DataFile> files = new ArrayList<>();
    for (String run : levelsAndSizes.split(" ", -1)) {
      String[] parts = run.split(":", -1);
      DataFile.Keys keys =
          new DataFile.Keys(BinaryRow.EMPTY, BinaryRow.EMPTY, RowStats.EMPTY, 0, 99 - files.size());
      files.add(
          new DataFile(
              run,
              Long.parseLong(parts[1]),
              1,
              keys,
              new DataFile.ValueStats(RowStats.EMPTY, null),
              0,
              Integer.parseInt(parts[0]),
              0L,
              0L,
              null,
              DataFile.Rare.NONE));
    }
    Options options =
        option == null
            ? Options.EMPTY
            : new Options(Map.of(option.split("=", -1)[0], option.split("=", -1)[1]));
    assertThat(
            new RunPicker(options, new Bucket(BinaryRow.EMPTY, 0, 1), files)
                .pick(Strategy.MINOR, (picked, older) -> true)
                .map(pick -> pick.files().size() + " to " + pick.outputLevel())
                .orElse("none"))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 0 0",
    "write-only=true;full-compaction.delta-commits=9, 0 0",
    "full-compaction.delta-commits=9, 5"
  })
  void optionsDecideWhetherAWriteCompacts(String options, String levels) throws Exception {
    Table table = PaimonTable.create(directory, KEYED + options).inMillrace();
    Tables.write(table, rows(0, 0, 9, 1));
    Tables.write(table, rows(0, 0, 9, 2));
    assertThat(
            files(table).stream().map(file -> "" + file.level()).collect(Collectors.joining(" ")))
        .isEqualTo(levels);
  }

  @Test
  void largeFilesThatOverlapNothingAreMoved() throws Exception {
    Table table = PaimonTable.create(directory, KEYED + "target-file-size=1kb").inMillrace();
    Tables.write(table, rows(0, 0, 100, 1));
    String alone = files(table).get(0).name();
    Tables.write(table, rows(0, 200, 300, 1));
    Tables.write(table, rows(0, 250, 350, 2));

    table.compact(TaskRunner.SEQUENTIAL);
    assertThat(files(table))
        .allMatch(file -> file.level() == 5)
        .anyMatch(file -> file.name().equals(alone));
    assertThat(table.compact(TaskRunner.SEQUENTIAL)).isEmpty();

    Options all =
        new Options(
            Map.of(
                "compaction.force-rewrite-all-files",
                "true",
                "num-sorted-run.compaction-trigger",
                "9"));
    new Compactor(table.store(), TaskRunner.SEQUENTIAL)
        .compact(Strategy.FULL, Layouts.buckets(table).keySet(), all);
    assertThat(files(table))
        .allMatch(file -> file.level() == 5)
        .noneMatch(file -> file.name().equals(alone));
    assertThat(Tables.read(table)).hasSize(250);
  }

  @ParameterizedTest
  @CsvSource({"100kb, 4, 4", "100kb, 64, 8", "128mb, 4, 1"})
  void oneBucketIsSharedAmongCores(String fileSize, int cores, int tasks) throws Exception {
    PaimonTable paimon =
        PaimonTable.create(directory, KEYED + "write-only=true;target-file-size=" + fileSize);
    Table table = paimon.inMillrace();
    Random random = new Random(1);
    for (int write = 0; write < 3; write++) {
      Tables.write(
          table,
          random.ints(8000, 0, 20_000).mapToObj(k -> Rows.of(0, k, random.nextInt())).toList());
    }
    List<List<Object>> before = Tables.read(table);
    List<Integer> jobs = new ArrayList<>();

    table.compact(Layouts.runner(cores, jobs::add));
    assertThat(jobs).containsExactly(tasks);
    assertThat(files(table)).hasSizeBetween(tasks, tasks + 1);
    Tables.assertSameRows("Paimon", paimon.readInPaimon(), before);
  }

  @Test
  void aBucketThatIsLostLeavesNoFilesAndHoldsNoOtherBack() throws Exception {
    Table table = PaimonTable.create(directory, KEYED).inMillrace();
    List<List<Object>> both =
        Stream.concat(rows(0, 0, 5, 1).stream(), rows(1, 0, 5, 1).stream()).toList();
    for (int write = 0; write < 4; write++) {
      Tables.write(table, both);
    }
    List<Integer> jobs = new ArrayList<>();
    Layouts.write(
        table,
        both,
        Layouts.runner(
            1,
            tasks -> {
              if (tasks > 0) {
                jobs.add(tasks);
                Tables.write(table, rows(1, 0, 5, 2));
              }
            }));

    assertThat(jobs).containsExactly(2);
    assertThat(files(table)).extracting(DataFile::level).containsExactly(5, 5);
    assertThat(Tables.read(table))
        .containsAll(rows(0, 0, 5, 1))
        .containsAll(rows(1, 0, 5, 2))
        .hasSize(10);
    Layouts.assertNoStrayFiles(table, directory);
  }

  @Test
  void aCallThatKeepsLosingSaysSo() throws Exception {
    Table table = PaimonTable.create(directory, KEYED + "write-only=true").inMillrace();
    Tables.write(table, rows(0, 0, 5, 1));
    Tables.write(table, rows(0, 0, 5, 1));
    TaskRunner outrun =
        Layouts.runner(
            1,
            tasks -> {
              table.compact(TaskRunner.SEQUENTIAL);
              Tables.write(table, rows(0, 0, 5, 1));
            });
    assertThatThrownBy(() -> table.compact(outrun))
        .hasMessageContainingAll("1 of the buckets", "5 attempts");
    Layouts.assertNoStrayFiles(table, directory);
  }

  @Test
  void aTaskThatFailsFailsNoWriteAndLeavesNoFilesOfTheOthers() throws Exception {
    Table plain =
        PaimonTable.create(directory, KEYED + "num-sorted-run.compaction-trigger=2").inMillrace();
    List<List<Object>> both =
        Stream.concat(rows(0, 0, 5, 1).stream(), rows(1, 0, 5, 1).stream()).toList();
    Tables.write(plain, both);
    AtomicBoolean failed = new AtomicBoolean();
    Storage failing =
        new ObservedStorage(
            (call, file) -> {
              if (call.equals("open") && file.toString().contains("p=1")) {
                failed.set(true);
                throw ObservedStorage.fault(file);
              }
            });

    assertThat(Tables.write(Table.open(failing, plain.location(), "t").orElseThrow(), both))
        .isPresent();
    assertThat(failed).isTrue();
    Layouts.assertNoStrayFiles(plain, directory);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "force-lookup=true"})
  void runsStayBoundedUnderManyWriters(String options) throws Exception {
    PaimonTable paimon =
        PaimonTable.create(
            directory,
            KEYED
                + "merge-engine=aggregation;fields.v.aggregate-function=sum;commit.max-retries=200;"
                + "commit.max-retry-wait=20ms;snapshot.num-retained.min=999;"
                + options);
    Table table = paimon.inMillrace();
    int writers = 4;
    ExecutorService pool = Executors.newFixedThreadPool(writers);
    try {
      Runnable writer =
          () -> {
            for (int write = 0; write < 12; write++) {
              Tables.write(table, rows(0, 0, 3, 1));
              assertThat(SortedRun.of(files(table))).hasSizeLessThanOrEqualTo(8 + 2 * writers);
            }
          };
      Stream.generate(() -> CompletableFuture.runAsync(writer, pool))
          .limit(writers)
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      pool.shutdownNow();
    }
    assertThat(paimon.readInPaimon()).containsExactlyInAnyOrderElementsOf(rows(0, 0, 3, 48));
    assertThat(options.isEmpty() || files(table).stream().allMatch(file -> file.level() > 0))
        .isTrue();
    Layouts.assertNoStrayFiles(table, directory);
  }
}
