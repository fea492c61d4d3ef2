package io.millrace.core.api;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.testing.InMemory;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares drawn tables with a plain map. They are simpler than the differential test's, but large
 * enough to fill write buffers, to be sorted by radix and to be cut among splits.
 */
class ModelTest {
  @TempDir(factory = InMemory.class)
  Path directory;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("millrace.seeds", 25));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void mergeFiltersAndTimeTravelAgreeWithTheModel(long seed) {
    RandomData data = new RandomData(seed);
    Table table = drawTable(data);
    TableSchema schema = table.schema();
    List<List<Object>> keyPool = data.rows(schema.fields(), data.oneOf(List.of(5, 100, 1500)));
    Map<Object, List<Object>> state = new HashMap<>();
    Map<Long, List<List<Object>>> history = new TreeMap<>();

    for (int step = data.random().nextInt(8); step >= 0; step--) {
      Optional<Snapshot> snapshot;
      if (data.oneIn(6)) {
        snapshot = table.compact(TaskRunner.SEQUENTIAL);
      } else {
        List<List<Object>> rows = drawRows(data, schema, keyPool);
        rows.forEach(row -> state.put(identity(schema, row), row));
        snapshot =
            Tables.write(table, rows, 1 + data.random().nextInt(3), data.oneOf(List.of(150, 2000)));
      }
      snapshot.ifPresent(committed -> history.put(committed.id(), List.copyOf(state.values())));
    }

    Tables.assertSameRows("newest", Tables.read(table), List.copyOf(state.values()));
    List<List<Object>> everWritten = history.values().stream().flatMap(List::stream).toList();
    history.forEach(
        (id, rows) -> {
          for (int query = 0; query < 4; query++) {
            checkQuery(data, table, id, rows, data.predicate(schema.fields(), everWritten));
          }
        });
  }

  private static void checkQuery(
      RandomData data, Table table, long id, List<List<Object>> rows, Predicate filter) {
    Map<String, String> options =
        Map.of(
            "scan.snapshot-id", Long.toString(id),
            "read.batch-size", data.oneOf(List.of("2", "37", "4096")),
            "sort-spill-threshold", data.oneOf(List.of("2", "128", "128")),
            "source.split.open-file-cost", "1 b",
            "source.split.target-size", data.oneOf(List.of("8 kb", "128 mb")));
    List<Field> fields = table.schema().fields();
    List<Field> columns =
        new ArrayList<>(
            fields.stream()
                .filter(each -> filter.columns().contains(each) || data.oneIn(2))
                .toList());
    Collections.shuffle(columns, data.random());
    List<List<Object>> expected =
        rows.stream()
            .filter(row -> Rows.matches(filter, fields, row))
            .map(row -> project(fields, row, columns))
            .toList();
    Tables.assertSameRows(
        options + " " + filter,
        Tables.read(
            table.version(new Options(options)), columns, filter, 1 + data.random().nextInt(4)),
        expected);
  }

  private Table drawTable(RandomData data) {
    String format = data.oneOf(List.of("parquet", "parquet", "orc", "avro"));
    data.storableIn(format);
    List<Field> keys =
        Stream.generate(() -> data.field(data.oneOf(data.atomicTypes()).notNull()))
            .limit(data.oneOf(List.of(1, 1, 2, 3)))
            .toList();
    List<Field> partitions =
        data.oneIn(3) ? List.of(data.field(AtomicType.BOOLEAN.notNull())) : List.of();
    List<Field> fields = new ArrayList<>(data.fields(1 + data.random().nextInt(4), 2));
    fields.addAll(keys);
    fields.addAll(partitions);
    Collections.shuffle(fields, data.random());

    Map<String, String> options = new HashMap<>();
    if (!data.oneIn(5)) {
      options.put("primary-key", names(Stream.concat(keys.stream(), partitions.stream())));
      options.put("bucket", data.oneOf(List.of("1", "1", "3")));
    } else if (data.oneIn(2)) {
      options.put("bucket-key", names(keys.stream()));
      options.put("bucket", "3");
    }
    options.put("parquet.page.row.count.limit", data.oneOf(List.of("16", "200", "20000")));
    options.put("file.format", format);
    if (data.oneIn(3)) {
      // An append table becomes a log, and a key table gets one.
      options.putAll(
          Tables.options(
              data.oneOf(List.of("table.log.format=indexed", "table.statistics.columns=*"))));
      options.put("log.segment.file-size", data.oneOf(List.of("16 kb", "1 gb")));
      if (!options.containsKey("primary-key")) {
        options.remove("file.format");
      }
    }
    options.put("file.block-size", data.oneOf(List.of("8 kb", "128 mb")));
    options.put("target-file-size", data.oneOf(List.of("16 kb", "128 mb")));
    options.put("write-buffer-size", data.oneOf(List.of("32 kb", "256 mb")));
    return Tables.create(directory, fields, partitions.stream().map(Field::name).toList(), options);
  }

  /** New values for keys from the pool. */
  private static List<List<Object>> drawRows(
      RandomData data, TableSchema schema, List<List<Object>> keyPool) {
    List<List<Object>> rows = new ArrayList<>();
    for (int i = data.random().nextInt(keyPool.size() / data.oneOf(List.of(1, 4))); i >= 0; i--) {
      List<Object> row = new ArrayList<>(data.row(schema.fields()));
      List<Object> keySource = data.oneOf(keyPool);
      for (Field key : schema.fields(schema.primaryKeys())) {
        int column = Field.indexOf(schema.fields(), key.id());
        row.set(column, keySource.get(column));
      }
      rows.add(row);
    }
    return rows;
  }

  private static Object identity(TableSchema schema, List<Object> row) {
    return schema.hasPrimaryKey()
        ? project(schema.fields(), row, schema.fields(schema.primaryKeys()))
        : new Object();
  }

  private static List<Object> project(List<Field> fields, List<Object> row, List<Field> columns) {
    return columns.stream().map(column -> row.get(Field.indexOf(fields, column.id()))).toList();
  }

  private static String names(Stream<Field> fields) {
    return fields.map(Field::name).collect(Collectors.joining(","));
  }
}
