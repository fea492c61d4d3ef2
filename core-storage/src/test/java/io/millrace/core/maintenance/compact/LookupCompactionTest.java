package io.millrace.core.maintenance.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.maintenance.compact.KeyedHistory.Engine;
import io.millrace.core.maintenance.compact.KeyedHistory.Input;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.RowKind;
import io.millrace.core.version.TableVersion;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows and changelogs against a plain model, with Paimon reading along and writing in between. */
class LookupCompactionTest {
  private static final String VECTORS = "deletion-vectors.enabled=true;";
  private static final String LOOKUP = "changelog-producer=lookup;";
  private static final String FULL = "changelog-producer=full-compaction;";
  private static final String SKIPPING = "changelog-producer.row-deduplicate=true;";
  private static final String WIDE = "deletion-vectors.bitmap64=true;";
  private static final int KEYS = 400;
  private static final TaskRunner FOUR_CORES =
      new TaskRunner() {
        @Override
        public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
          return SEQUENTIAL.run(description, tasks);
        }

        @Override
        public int parallelism() {
          return 4;
        }
      };

  @TempDir(factory = InMemory.class)
  Path directory;

  static Stream<Arguments> tables() {
    List<Arguments> tables = new ArrayList<>();
    for (int round = 0; round < Integer.getInteger("millrace.rounds", 1); round++) {
      for (Engine engine : Engine.values()) {
        List<String> modes =
            engine == Engine.FIRST_ROW
                ? List.of("", LOOKUP)
                : List.of(
                    tables.size() % 2 == 0 ? VECTORS + LOOKUP : VECTORS + LOOKUP + SKIPPING + WIDE,
                    LOOKUP,
                    FULL);
        modes.forEach(mode -> tables.add(Arguments.of(engine, mode, tables.size())));
      }
      tables.add(Arguments.of(Engine.SUM, "force-lookup=true;", tables.size()));
      tables.add(Arguments.of(Engine.DEDUPLICATE, VECTORS + WIDE, tables.size()));
      tables.add(Arguments.of(Engine.SUM, VECTORS, tables.size()));
    }
    return tables.stream();
  }

  @ParameterizedTest
  @MethodSource("tables")
  void rowsAndChangelogFollowTheModel(Engine engine, String mode, int seed) throws Exception {
    RandomData data = new RandomData(seed);
    String layout =
        "parquet.page.row.count.limit=16;"
            + data.oneOf(List.of("", "bucket=2;"))
            + data.oneOf(List.of("", "read.batch-size=13;target-file-size=6 kb;"))
            + data.oneOf(List.of("", "num-levels=3;", "sort-spill-threshold=2;"));
    KeyedHistory history = new KeyedHistory(directory, engine, mode + layout, seed);
    // Outside lookup tables, what a sum makes of a lone retraction depends on the compactions.
    boolean mayRetract = !(engine == Engine.SUM && mode.contains(FULL));
    for (int step = 0; step < Integer.getInteger("millrace.steps", 4); step++) {
      long snapshot = history.lastSnapshot();
      List<List<Object>> before = history.expected();
      List<Input> inputs = new ArrayList<>();
      for (int left = data.oneIn(4) ? 2 : 0; left >= 0; left--) {
        int from = step == 0 || data.oneIn(2) ? 0 : data.random().nextInt(KEYS);
        int count = step == 0 ? KEYS : data.oneOf(List.of(3, 40, 150));
        List<Input> drawn =
            history.draw(
                count,
                from,
                from + data.oneOf(List.of(60, KEYS, KEYS)),
                mayRetract && step > 0 && data.oneIn(2));
        inputs.addAll(drawn);
        if (step % 3 == 2 && left == 0) {
          history.writeInPaimon(
              drawn, mode.contains(FULL) ? "full-compaction.delta-commits=1;write-only=true" : "");
        } else {
          history.write(
              drawn,
              1,
              Map.of("write-only", Boolean.toString(left > 0 || data.oneIn(8))),
              FOUR_CORES);
        }
      }
      if (history.table().newestVersion().files().stream()
          .anyMatch(entry -> entry.file().level() == 0)) {
        history.table().compact(FOUR_CORES);
      }
      String when = "step " + step + " with " + layout;
      history.assertRows(when);
      if (mode.contains(LOOKUP) || mode.contains(FULL)) {
        assertThat(history.changelogAfter(snapshot))
            .as(when)
            .isEqualTo(
                changes(
                    history,
                    before,
                    inputs,
                    engine == Engine.FIRST_ROW || mode.contains(SKIPPING)));
      }
    }
  }

  @Test
  void anUpsertIsRaisedAsItIsAndMasksWhatItReplaces() throws Exception {
    KeyedHistory history =
        new KeyedHistory(
            directory,
            Engine.DEDUPLICATE,
            VECTORS + "parquet.page.row.count.limit=500;file.block-size=16 kb",
            0);
    history.write(history.draw(80_000, 0, 80_000, false));
    int loaded = history.expected().size();
    List<Input> upsert = history.draw(3000, 70_000, 90_000, false);
    history.write(upsert);

    history.assertRows("after the upsert");
    TableVersion version = history.table().newestVersion();
    List<DataFile> files = version.files().stream().map(ManifestEntry::file).toList();
    assertThat(files)
        .hasSize(2)
        .allMatch(file -> file.level() > 0 && file.source() == DataFile.Source.APPEND);
    long masked =
        files.stream()
            .flatMap(file -> version.deletionVectors().find(file).stream())
            .mapToLong(vector -> vector.cardinality().orElseThrow())
            .sum();
    long upserted = upsert.stream().map(input -> history.keyOf(input.row())).distinct().count();
    assertThat(masked).isPositive().isEqualTo(loaded + upserted - history.expected().size());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        VECTORS + "bucket=3",
        "bucket=-1",
        "write-buffer-size=8 kb;changelog-file.format=avro;changelog-file.compression=snappy;changelog-file.prefix=log-"
      })
  void theInputProducerKeepsEveryRecordInOrder(String options) throws Exception {
    KeyedHistory history =
        new KeyedHistory(
            directory, Engine.DEDUPLICATE, "changelog-producer=input;" + options, options.length());
    List<List<Object>> log = new ArrayList<>();
    for (int tasks = 1; tasks <= 3; tasks++) {
      List<Input> inputs = history.draw(900, 0, 50, true);
      history.write(inputs, tasks, Map.of(), TaskRunner.SEQUENTIAL);
      inputs.forEach(input -> log.add(KeyedHistory.logged(input.kind(), input.row())));
    }

    history.assertRows("at the end");
    assertThat(history.changelogAfter(0)).isEqualTo(history.byKey(log));
    String name = options.contains("avro") ? "log-.*avro" : "changelog-.*parquet";
    try (Stream<Path> files = Files.list(directory.resolve("bucket-0"))) {
      assertThat(
              files
                  .map(file -> file.getFileName().toString())
                  .filter(file -> !file.startsWith("data-")))
          .isNotEmpty()
          .allMatch(file -> file.matches(name));
    }
  }

  @Test
  void ignoredColumnsAloneMakeNoUpdate() throws Exception {
    KeyedHistory history =
        new KeyedHistory(
            directory,
            Engine.DEDUPLICATE,
            LOOKUP + SKIPPING + "changelog-producer.row-deduplicate-ignore-fields=s",
            0);
    Tables.write(history.table(), List.of(Rows.of(1, 1, 1), Rows.of(2, null, 1)));
    long snapshot = history.lastSnapshot();
    Tables.write(history.table(), List.of(Rows.of(1, 1, 2), Rows.of(2, 0, 2)));

    assertThat(history.changelogAfter(snapshot).values())
        .containsExactly(List.of(Rows.of("-U", 2, null, 1), Rows.of("+U", 2, 0, 2)));
  }

  @ParameterizedTest
  @CsvSource({
    "FIRST_ROW, changelog-producer=input, Use lookup or none",
    "DEDUPLICATE, " + VECTORS + FULL + ", Deletion vectors do not go",
    "DEDUPLICATE, " + LOOKUP + "full-compaction.delta-commits=2, delta-commits",
    "DEDUPLICATE, changelog-file.format=csv, csv",
    "DEDUPLICATE, changelog-producer.row-deduplicate-ignore-fields=nope, nope"
  })
  void optionsThatDoNotGoTogetherAreRefused(Engine engine, String options, String message) {
    assertThatThrownBy(() -> new KeyedHistory(directory, engine, options, 0))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining(message);
  }

  /** What one compaction must log for the keys of the inputs. */
  private static Map<List<Object>, List<List<Object>>> changes(
      KeyedHistory history,
      List<List<Object>> rowsBefore,
      List<Input> inputs,
      boolean skipsUnchanged) {
    Map<List<Object>, List<Object>> before =
        rowsBefore.stream().collect(Collectors.toMap(history::keyOf, row -> row));
    Map<List<Object>, List<Object>> after =
        history.expected().stream().collect(Collectors.toMap(history::keyOf, row -> row));
    List<List<Object>> log = new ArrayList<>();
    for (List<Object> key :
        inputs.stream().map(input -> history.keyOf(input.row())).distinct().toList()) {
      List<Object> old = before.get(key);
      List<Object> now = after.get(key);
      if (old == null && now != null) {
        log.add(KeyedHistory.logged(RowKind.INSERT, now));
      } else if (old != null && now == null) {
        log.add(KeyedHistory.logged(RowKind.DELETE, old));
      } else if (old != null && !(skipsUnchanged && old.equals(now))) {
        log.add(KeyedHistory.logged(RowKind.UPDATE_BEFORE, old));
        log.add(KeyedHistory.logged(RowKind.UPDATE_AFTER, now));
      }
    }
    return history.byKey(log);
  }
}
