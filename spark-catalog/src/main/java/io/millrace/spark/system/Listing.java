package io.millrace.spark.system;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.version.Records;
import io.millrace.core.version.TableVersion;
import io.millrace.spark.source.QueryVersions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a system table: the items that it lists, and what each column shows of one.
 *
 * @param items finds them, given the table and the query's read options
 * @param hasVersions whether they are those of the version that the options name
 */
record Listing<T>(
    BiFunction<Table, Options, List<T>> items, boolean hasVersions, List<Column<T>> columns) {
  static <T> Listing<T> of(BiFunction<Table, Options, List<T>> items) {
    return new Listing<>(items, true, List.of());
  }

  /** One that only tells how the table is now. */
  static <T> Listing<T> ofPresent(Function<Table, List<T>> items) {
    return new Listing<>((table, options) -> items.apply(table), false, List.of());
  }

  /** The version whose files a listing is of. */
  static TableVersion state(Table table, Options readOptions) {
    TableVersion version = QueryVersions.resolve(table, readOptions);
    if (!version.records().equals(Records.STATE)) {
      throw new UnsupportedFeatureException(
          "list the files of table " + table.name(),
          "incremental reads of this system table",
          "Name one version, with VERSION AS OF.");
    }
    return version;
  }

  /** Adds a column. It is nullable unless its definition, such as {@code id BIGINT}, says not. */
  Listing<T> column(String definition, Cell<T> cell) {
    List<Column<T>> all = new ArrayList<>(columns);
    all.add(new Column<>(definition, cell));
    return new Listing<>(items, hasVersions, List.copyOf(all));
  }

  StructType schema() {
    return StructType.fromDDL(
        columns.stream().map(Column::definition).collect(Collectors.joining(", ")));
  }

  List<List<@Nullable Object>> rows(Table table, Options readOptions) {
    return items.apply(table.onBranch(readOptions), readOptions).stream().map(this::row).toList();
  }

  private List<@Nullable Object> row(T item) {
    List<@Nullable Object> row = new ArrayList<>();
    columns.forEach(column -> row.add(column.cell().of(item)));
    return row;
  }

  /** What one column shows of an item. */
  interface Cell<T> {
    @Nullable Object of(T item);
  }

  record Column<T>(String definition, Cell<T> cell) {}
}
