package io.millrace.core.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Options;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.SchemaChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What makes a table a log, and what may change afterwards. */
class LogRulesTest {
  private static final String KEYED = "primary-key=id;bucket=1;";
  private static final String ARROW = "table.log.format=arrow";

  @TempDir(factory = InMemory.class)
  Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Table.Log.Format= INDEXED|indexed",
        "table.log.arrow.compression.type=LZ4_FRAME|arrow",
        "table.log.arrow.compression.zstd.level=9|arrow",
        "table.statistics.columns=*|arrow",
        "table.log.format=indexed;table.log.arrow.compression.type=NONE|indexed"
      })
  void anyOfItsOptionsMakesALog(String options, String format) {
    assertThat(stored(create("append", options)))
        .containsEntry("table.log.format", format)
        .containsEntry("file.format", format)
        .doesNotContainKey("changelog-producer");
    assertThat(stored(create("keyed", KEYED + options)))
        .containsEntry("table.log.format", format)
        .containsEntry("changelog-file.format", format)
        .containsEntry("changelog-producer", "lookup")
        .doesNotContainKey("file.format");
  }

  @Test
  void paimonsOptionsForTheFormatMeanTheSame() {
    assertThat(stored(create("a", "file.format=Indexed")))
        .isEqualTo(stored(create("b", "table.log.format=indexed")));
    assertThat(stored(create("c", KEYED + "changelog-file.format=arrow")))
        .isEqualTo(stored(create("d", KEYED + ARROW)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "table.log.format=arrow;file.format=parquet|'file.format' is 'parquet'",
        "table.log.format=arrow;file.format=indexed|'file.format' is 'indexed'",
        "table.log.format=compacted|one of: arrow, indexed",
        "table.log.arrow.compression.zstd.level=23|from 1 to 22",
        "table.statistics.columns=id,nope|no column of the table with 'nope'",
        "table.log.format=indexed;table.statistics.columns=id|not record batches",
        "table.log.ttl=1 d|is an option of logs",
        "log.segment.file-size=1 mb|is an option of logs",
        "changelog-file.format=arrow|only a table with a primary key has changelog files",
        "primary-key=id;file.format=arrow|only its changelog can",
        "primary-key=id;file.format.per.level=0:indexed|only its changelog can",
        "primary-key=id;table.log.format=arrow;changelog-file.format=orc|is 'orc'",
        "primary-key=id;table.log.format=arrow;changelog-producer=none|needs a producer",
        "primary-key=id;table.log.format=arrow;full-compaction.delta-commits=2|or set 'changelog-producer'",
        "primary-key=id;table.log.format=arrow;table.log.ttl=1 d;changelog.time-retained=2 d|and differ"
      },
      quoteCharacter = '"')
  void contradictionsAreRefused(String options, String message) {
    assertThatThrownBy(() -> create("t", options))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining(message);
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ARROW,
        "table.log.arrow.compression.type=zstd",
        "table.statistics.columns=*",
        "FILE.FORMAT=Arrow",
        "changelog-file.format=indexed",
        "table.log.ttl=1 d",
        "log.segment.file-size=1 mb"
      })
  void anOrdinaryTableStaysOne(String option) {
    for (Table table : List.of(create("append", ""), create("keyed", KEYED))) {
      assertThatThrownBy(() -> set(table, option))
          .hasMessageContainingAll("is for logs", "AS SELECT");
      assertThatThrownBy(() -> table.newWrite(new Options(Tables.options(option))))
          .hasMessageContaining("is for logs");
    }
  }

  @Test
  void aLogStaysOne() {
    Table log = create("append", ARROW);
    Table keyed = create("keyed", KEYED + ARROW);
    List<ThrowingCallable> changes =
        List.of(
            () -> set(log, "file.format=parquet"),
            () -> set(log, "table.log.format=indexed;file.format=indexed"),
            () -> unset(log, "file.format"),
            () -> unset(log, "table.log.format"),
            () -> log.newWrite(new Options(Map.of("file.format", "orc"))),
            () -> set(keyed, "changelog-file.format=avro"),
            () -> unset(keyed, "changelog-file.format"));
    changes.forEach(change -> assertThatThrownBy(change).hasMessageContaining("fixed at creation"));
    assertThatThrownBy(() -> unset(keyed, "changelog-producer"))
        .hasMessageContaining("needs a producer");
    assertThatThrownBy(() -> keyed.newWrite(new Options(Map.of("file.format", "arrow"))))
        .hasMessageContaining("only its changelog can");
  }

  @Test
  void aTableThatHadSuchPropertiesBeforeThereWereLogsStaysOrdinary() {
    Table table =
        Definitions.alter(
            create("t", "write-only=true"),
            "table.log.format=compacted;table.log.ttl=soon;table.statistics.columns=gone;log.segment.file-size=big");
    table = set(table, "write-only=false");
    Tables.write(table, List.of(Arrays.asList(Value.ofLong(1), null, null, null, null)));

    assertThat(Tables.read(table)).hasSize(1);
    assertThat(directory).isDirectoryRecursivelyContaining("glob:**/data-*.parquet");
    assertThat(stored(unset(table, "table.log.format"))).doesNotContainKey("table.log.format");
  }

  @Test
  void statisticsFollowTheirColumns() {
    Table table = create("t", "table.statistics.columns=ID, Day ,tags");
    assertThat(stored(table)).containsEntry("table.statistics.columns", "Id,day,tags");
    table =
        table.alter(
            List.of(
                new SchemaChange.RenameColumn(List.of("day"), "date"),
                new SchemaChange.DropColumn(List.of("tags"), false)));
    assertThat(stored(table)).containsEntry("table.statistics.columns", "Id,date");
    table =
        set(table, "table.statistics.columns=BIN")
            .alter(List.of(new SchemaChange.DropColumn(List.of("bin"), false)));
    assertThat(stored(table)).doesNotContainKey("table.statistics.columns");
  }

  @Test
  void aKeyTablesLogIsKeptAsLongAsItsTtlSaysUnderPaimonsOptions() {
    String time = "changelog.time-retained";
    Table table = create("t", KEYED + ARROW + ";snapshot.num-retained.max=10");
    assertThat(stored(table))
        .containsEntry(time, "365000 d")
        .containsEntry("changelog.num-retained.max", "2147483647");
    assertThat(stored(set(table, "table.log.ttl=7d"))).containsEntry(time, "7 d");
    assertThat(stored(set(table, "table.log.ttl=8d"))).containsEntry(time, "8 d");
    assertThat(stored(unset(table, time))).containsEntry(time, "8 d");
    assertThatThrownBy(() -> set(table, time + "=1 d")).hasMessageContaining("and differ");
    assertThat(stored(unset(table, "table.log.ttl"))).containsEntry(time, "365000 d");
    assertThat(stored(set(table, time + "=1 d"))).containsEntry(time, "1 d");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "bucket=2;bucket-key=id;",
        KEYED + "changelog-producer=input;",
        "primary-key=id;changelog-producer=input;"
      })
  void aSmallCommitLeavesOneFileInEachBucketInTheOrderOfItsRows(String layout) throws IOException {
    Table table = create("t", layout + ARROW + ";write-only=true");
    List<List<Object>> rows =
        LongStream.range(0, 90)
            .mapToObj(
                i ->
                    Arrays.<Object>asList(
                        Value.ofLong(i % 7), Value.ofString("%02d".formatted(i)), null, null))
            .toList();
    Tables.write(table, rows, 3, 8);

    List<List<Object>> logged =
        Tables.read(
            table.version(new Options(Map.of("incremental-between", "0,1"))),
            table.schema().fields(),
            Predicate.always(),
            1);
    assertThat(byId(logged)).isEqualTo(byId(rows));
    try (Stream<Path> files = Files.walk(directory)) {
      assertThat(files.filter(file -> file.toString().endsWith(".arrow")).map(Path::getParent))
          .isNotEmpty()
          .doesNotHaveDuplicates();
    }
  }

  private static Map<Object, List<List<Object>>> byId(List<List<Object>> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row.get(0)));
  }

  private Table create(String name, String options) {
    return Tables.create(
        directory.resolve(name), Definitions.COLUMNS, List.of(), Tables.options(options));
  }

  private static Table set(Table table, String options) {
    return table.alter(
        Tables.options(options).entrySet().stream()
            .<SchemaChange>map(
                option -> new SchemaChange.SetProperty(option.getKey(), option.getValue()))
            .toList());
  }

  private static Table unset(Table table, String key) {
    return table.alter(List.of(new SchemaChange.UnsetProperty(key)));
  }

  private static Map<String, String> stored(Table table) {
    return table.schema().options().asMap();
  }
}
