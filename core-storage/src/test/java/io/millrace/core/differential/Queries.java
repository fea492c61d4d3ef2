package io.millrace.core.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.testing.RandomData;
import io.millrace.core.testing.Rows;
import io.millrace.core.testing.Tables;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Draws queries of one version of a table, and compares their answers with the model's. */
final class Queries {
  private final RandomData data;
  private final Map<String, String> timeTravel;
  private final Model.State state;
  private final List<Field> fields;

  /** An empty {@code timeTravel} asks for the newest version. */
  Queries(RandomData data, Map<String, String> timeTravel, Model.State state) {
    this.data = data;
    this.timeTravel = timeTravel;
    this.state = state;
    this.fields = Column.fields(state.columns());
  }

  void checkWholeTable(Table table) {
    check(table, timeTravel, state.columns(), Predicate.always());
  }

  /** Takes literals from {@code written} too, so that filters meet replaced values. */
  void checkDrawnQuery(Table table, List<List<Object>> written) {
    Map<String, String> options = new TreeMap<>(timeTravel);
    options.put("read.batch-size", data.oneOf(List.of("2", "37", "4096")));
    options.put("sort-spill-threshold", data.oneOf(List.of("2", "128", "128")));
    options.put("source.split.open-file-cost", "1 b");
    options.put("source.split.target-size", data.oneOf(List.of("2 kb", "128 mb")));
    Predicate filter =
        data.predicate(fields, data.oneIn(2) ? state.rows() : written)
            .restrictTo(Column.fields(state.columns().stream().filter(Queries::isExact).toList()));
    List<Column> columns =
        new ArrayList<>(
            state.columns().stream()
                .filter(column -> filter.columns().contains(column.field()) || data.oneIn(2))
                .toList());
    Collections.shuffle(columns, data.random());
    check(table, options, columns, filter);
  }

  /** Of the newest version. */
  void checkWholeTable(String reader, Driver driver) throws Exception {
    assertSame(reader, state.columns(), driver.read(fields), state.rows());
  }

  /** Has Paimon find a row by its key or by one value: by our buckets, statistics and indexes. */
  void checkLookup(PaimonDriver paimon, boolean mayBeOrc) throws Exception {
    if (state.rows().isEmpty()) {
      return;
    }
    List<Object> row = data.oneOf(state.rows());
    Column chosen = data.oneOf(state.columns());
    Map<Field, Value> wanted = new HashMap<>();
    for (int at :
        Column.positions(
            state.columns(), chosen.identifies() ? Column::identifies : chosen::equals)) {
      Column column = state.columns().get(at);
      // Paimon's bounds lose NaN and confuse the zeros.
      if (row.get(at) instanceof Value value
          && isExact(column)
          && !column.field().type().kind().isFloatingPoint()
          && !(mayBeOrc && isLostInOrc(column.field().type().kind(), value))) {
        wanted.put(column.field(), value);
      }
    }
    UnaryOperator<List<List<Object>>> matching =
        rows -> rows.stream().filter(each -> has(each, wanted)).toList();
    assertSame(
        "Paimon %s %s".formatted(timeTravel, wanted),
        state.columns(),
        matching.apply(paimon.read(timeTravel, wanted)),
        matching.apply(state.rows()));
  }

  /** Paimon compares ORC's bounds of text in UTF-16, and takes early dates as Julian ones. */
  private static boolean isLostInOrc(TypeKind kind, Value value) {
    return kind.isString()
        ? new String(value.asBytes(), UTF_8).codePoints().anyMatch(point -> point >= 0xE000)
        : kind == TypeKind.DATE && value.asLong() < LocalDate.of(1582, 10, 15).toEpochDay();
  }

  private boolean has(List<Object> row, Map<Field, Value> values) {
    return values.entrySet().stream()
        .allMatch(each -> each.getValue().equals(row.get(fields.indexOf(each.getKey()))));
  }

  private void check(
      Table table, Map<String, String> options, List<Column> columns, Predicate filter) {
    TableVersion version = table.version(new Options(options));
    List<Field> stored = version.schema().fields();
    assertThat(describe(stored)).as("columns %s", options).isEqualTo(describe(fields));
    // The model numbers its fields in its own way.
    UnaryOperator<Field> toStored = field -> stored.get(fields.indexOf(field));
    List<Integer> positions = columns.stream().map(state.columns()::indexOf).toList();
    String query =
        "Millrace %s %s where %s".formatted(options, describe(Column.fields(columns)), filter);
    List<List<Object>> actual;
    try {
      actual =
          Tables.read(
              version,
              Column.fields(columns).stream().map(toStored).toList(),
              filter.rewrite(test -> Predicate.test(toStored.apply(test.column()), test.domain())),
              1 + data.random().nextInt(4));
    } catch (RuntimeException e) {
      throw new AssertionError(query, e);
    }
    assertSame(
        query,
        columns,
        actual,
        state.rows().stream()
            .filter(row -> Rows.matches(filter, fields, row))
            .map(row -> Cells.at(positions, row))
            .toList());
  }

  static String describe(List<Field> fields) {
    return new RowType(fields, true).toString();
  }

  /** Whether the model knows the column's very bytes. */
  private static boolean isExact(Column column) {
    return column.aggregate() == null || !column.aggregate().kind().isBitmap();
  }

  static void assertSame(
      String query, List<Column> columns, List<List<Object>> actual, List<List<Object>> expected) {
    Tables.assertSameRows(
        query,
        actual.stream().map(row -> canonical(columns, row)).toList(),
        expected.stream().map(row -> canonical(columns, row)).toList());
  }

  private static List<Object> canonical(List<Column> columns, List<Object> row) {
    List<Object> cells = new ArrayList<>();
    for (Column column : columns) {
      Object cell = Cells.canonical(column.field().type(), row.get(cells.size()));
      cells.add(column.aggregate() == null ? cell : column.aggregate().canonical(cell));
    }
    return cells;
  }
}
