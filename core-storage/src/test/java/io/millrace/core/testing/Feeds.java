package io.millrace.core.testing;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.differential.Cells;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.core.version.TableVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The model of the change feed: the difference between two lists of rows. */
public final class Feeds {
  private Feeds() {}

  /** The feed of a range of commits, with the table's columns and then the change's type. */
  public static TableVersion of(Table table, long first, long last, Map<String, String> options) {
    Map<String, String> range =
        Map.of("startingVersion", Long.toString(first), "endingVersion", Long.toString(last));
    return TableView.CHANGES.of(new Options(options).with(range), table::version);
  }

  public static List<Field> columns(Table table) {
    return Stream.concat(table.schema().fields().stream(), Stream.of(MetadataFields.CHANGE_TYPE))
        .toList();
  }

  /** What a commit changed, by reading the whole table before and after it. */
  public static List<List<Object>> expected(Table table, long commit) {
    TableSchema schema = table.schema();
    List<List<Object>> before = stateAt(table, commit - 1);
    List<List<Object>> after = stateAt(table, commit);
    Map<List<Object>, Integer> surplus = new HashMap<>();
    before.forEach(row -> surplus.merge(row, -1, Integer::sum));
    after.forEach(row -> surplus.merge(row, 1, Integer::sum));
    int[] key =
        schema.fields(schema.primaryKeys()).stream().mapToInt(schema.fields()::indexOf).toArray();
    Function<List<Object>, Object> keyOf =
        row -> key.length == 0 ? new Object() : IntStream.of(key).mapToObj(row::get).toList();
    Set<Object> oldKeys = before.stream().map(keyOf).collect(Collectors.toSet());
    Set<Object> newKeys = after.stream().map(keyOf).collect(Collectors.toSet());
    List<List<Object>> changes = new ArrayList<>();
    surplus.forEach(
        (row, count) -> {
          RowKind kind =
              count > 0
                  ? oldKeys.contains(keyOf.apply(row)) ? RowKind.UPDATE_AFTER : RowKind.INSERT
                  : newKeys.contains(keyOf.apply(row)) ? RowKind.UPDATE_BEFORE : RowKind.DELETE;
          List<Object> change = new ArrayList<>(row);
          change.add(Value.ofString(kind.changeType()));
          changes.addAll(Collections.nCopies(Math.abs(count), change));
        });
    return changes;
  }

  /** Reads a commit's feed whole, and then some of its columns and rows in small pieces. */
  public static void assertExact(
      Table table, long commit, List<List<Object>> expected, RandomData data) {
    List<Field> all = columns(table);
    Tables.assertSameRows(
        "the feed of snapshot " + commit,
        read(of(table, commit, commit, Map.of()), all, Predicate.always(), 1),
        expected);

    Predicate filter =
        expected.isEmpty() || data.oneIn(3) ? Predicate.always() : data.predicate(all, expected);
    List<Field> some =
        all.stream().filter(column -> filter.columns().contains(column) || data.oneIn(2)).toList();
    Map<String, String> options =
        Map.of(
            "read.batch-size", data.oneOf(List.of("2", "37")),
            "sort-spill-threshold", data.oneOf(List.of("2", "128")),
            "source.split.open-file-cost", "1 b");
    Tables.assertSameRows(
        "the feed of snapshot %d, %s where %s, %s".formatted(commit, some, filter, options),
        read(of(table, commit, commit, options), some, filter, 1 + data.random().nextInt(4)),
        expected.stream()
            .filter(row -> Rows.matches(filter, all, row))
            .map(row -> some.stream().map(column -> row.get(all.indexOf(column))).toList())
            .toList());
  }

  private static List<List<Object>> stateAt(Table table, long id) {
    Snapshot snapshot = id == 0 ? null : table.store().snapshots().find(id).orElseThrow();
    return read(
        TableVersion.of(table.store(), table.schema(), snapshot),
        table.schema().fields(),
        Predicate.always(),
        1);
  }

  /** With the entries of maps in one order. */
  private static List<List<Object>> read(
      TableVersion version, List<Field> columns, Predicate filter, int parallelism) {
    return Tables.read(version, columns, filter, parallelism).stream()
        .map(
            row ->
                IntStream.range(0, row.size())
                    .mapToObj(at -> Cells.canonical(columns.get(at).type(), row.get(at)))
                    .toList())
        .toList();
  }
}
