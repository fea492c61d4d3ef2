package io.millrace.core.damage;

import io.millrace.core.api.Table;
import io.millrace.core.log.OffsetRuns;
import io.millrace.core.maintenance.Compactor;
import io.millrace.core.maintenance.Tags;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.RowStatement;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Domain;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A small table with some history, and the questions whose answers damage must not change. */
record SampleTable(Path directory) {
  private static final Field ID = new Field(0, "id", AtomicType.BIGINT);
  private static final Field PART = new Field(1, "part", AtomicType.INT);
  private static final Field TEXT = new Field(2, "text", AtomicType.STRING);
  private static final Field LIST = new Field(3, "list", new ArrayType(AtomicType.INT, true));
  static final List<Field> FIELDS = List.of(ID, PART, TEXT, LIST);
  private static final int ROWS = 40;

  /** Three commits, a tag of the first, and a consumer. */
  static SampleTable create(Path directory, boolean partitioned, String options) {
    Table table =
        Tables.create(
            directory, FIELDS, partitioned ? List.of("part") : List.of(), Tables.options(options));
    Tables.write(table, rows(0, ROWS / 2, "a"));
    new Tags(table.store()).create("first", null, Duration.ofDays(1000));
    table.store().consumers().save("reader", 1);
    Tables.write(table, rows(ROWS / 4, ROWS, "b"));
    new RowStatement(table, row -> ((Value) row.get(0)).asLong() % 7 == 3 ? null : row, List.of())
        .commit();
    if (isLog(table)) {
      new Compactor(table.store(), TaskRunner.SEQUENTIAL).full();
    }
    return new SampleTable(directory);
  }

  static List<List<Object>> rows(int from, int to, String prefix) {
    return IntStream.range(from, to)
        .mapToObj(
            id ->
                Rows.of(
                    id,
                    id % 2,
                    id % 5 == 0 ? null : prefix + id % 3,
                    Rows.of(IntStream.range(id, id + id % 4).boxed().toArray())))
        .toList();
  }

  static Map<String, Function<Table, Object>> questions() {
    Map<String, Function<Table, Object>> all = new LinkedHashMap<>();
    all.put("rows", table -> read(table, "", Predicate.always()));
    all.put("one id", table -> read(table, "", equalTo(ID, Value.ofLong(33))));
    all.put("one text", table -> read(table, "", equalTo(TEXT, Value.ofString("b1"))));
    all.put("no text", table -> read(table, "", Predicate.test(TEXT, Domain.NULL)));
    all.put("tag", table -> read(table, "scan.tag-name=first", Predicate.always()));
    all.put("changes", SampleTable::changes);
    all.put("totals", SampleTable::totals);
    all.put("offsets", SampleTable::offsets);
    all.put(
        "metadata",
        table ->
            List.of(
                table.schema(),
                table.store().snapshots().earliest(),
                table.store().commitLog().latest(),
                table.store().tags().all(),
                table.store().consumers().nextSnapshots()));
    return all;
  }

  /** The rows after every key is written again. The write is then undone. */
  Object rowsAfterUpsert(Table table) {
    Set<Path> before = Set.copyOf(files());
    Path hint = directory.resolve("snapshot/LATEST");
    try {
      byte[] latest = Files.readAllBytes(hint);
      try {
        Tables.write(table, rows(0, ROWS + 1, "c"));
        return read(table, "", Predicate.always());
      } finally {
        for (Path file : files()) {
          if (!before.contains(file)) {
            Files.delete(file);
          }
        }
        Files.write(hint, latest);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Path> files() {
    try (Stream<Path> all = Files.walk(directory)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> read(Table table, String options, Predicate filter) {
    TableVersion version = table.version(new Options(Tables.options(options)));
    return Tables.read(version, FIELDS, filter, 1).stream().map(List::toString).sorted().toList();
  }

  private static Object changes(Table table) {
    long last = table.store().commitLog().latest().orElseThrow().id();
    String mode =
        table.schema().options().text("changelog-producer").isPresent() ? "changelog" : "auto";
    return read(
        table,
        "incremental-between-scan-mode=" + mode + ";incremental-between=1," + last,
        Predicate.always());
  }

  private static Object totals(Table table) {
    return table
        .newestVersion()
        .totals(Predicate.always(), List.of(), List.of(ID, TEXT))
        .map(
            groups ->
                groups.values().stream()
                    .map(each -> List.of(each.rowCount(), each.extremes(0), each.valueCount(1)))
                    .toList());
  }

  private static Object offsets(Table table) {
    TableVersion version = table.newestVersion();
    List<ManifestEntry> files = isLog(table) ? version.files() : List.of();
    return files.stream()
        .map(
            entry ->
                OffsetRuns.of(
                    table.store().storage(),
                    version.paths().dataFile(entry.bucket(), entry.file()),
                    entry.file()))
        .map(runs -> IntStream.range(0, runs.rowCount()).mapToObj(runs::offsetAt).toList())
        .toList();
  }

  private static boolean isLog(Table table) {
    return table.schema().options().asMap().containsKey("table.log.format");
  }

  private static Predicate equalTo(Field column, Value value) {
    return Predicate.test(column, Domain.equalTo(column.atomicType(), value));
  }
}
