package io.millrace.core.testing;

import io.millrace.core.metadata.BinaryRow;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Schemas, snapshots and manifest entries for tests that need no data files. */
public final class SampleMetadata {
  private SampleMetadata() {}

  /** A first schema, with its keys in the options {@code primary-key} and {@code partition}. */
  public static TableSchema schema(List<Field> fields, String... keysAndValues) {
    Map<String, String> entries = new HashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      entries.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    Options given = new Options(entries);
    entries.keySet().removeAll(List.of("primary-key", "partition"));
    return new TableSchema(
        0,
        fields,
        1000,
        given.find(LayoutOptions.PARTITION).orElse(List.of()),
        given.find(LayoutOptions.PRIMARY_KEY).orElse(List.of()),
        new Options(entries),
        null,
        0);
  }

  public static Snapshot snapshot(Snapshot.ListFile base, Snapshot.ListFile delta, long rowCount) {
    return new Snapshot(
        1,
        null,
        0,
        new Snapshot.Manifests(base, delta, null, null),
        new Snapshot.Commit("user", 0, Snapshot.Kind.APPEND, 0, null, null),
        new Snapshot.Counts(rowCount, null, null),
        Snapshot.Inherited.NONE,
        Map.of());
  }

  /** Some columns of a row in the form of {@link Rows}. */
  public static BinaryRow project(List<Field> columns, List<Field> fields, List<Object> row) {
    return BinaryRow.of(
        columns,
        columns.stream()
            .map(column -> (Value) row.get(Field.indexOf(fields, column.id())))
            .toList());
  }

  /** Describes a file of these rows, whose sequence numbers are all the same. */
  public static DataFile file(
      TableSchema schema, List<List<Object>> rows, long sequence, long length) {
    List<Field> key = schema.keyFields();
    List<BinaryRow> keys =
        rows.stream()
            .map(row -> project(key, schema.fields(), row))
            .sorted(BinaryRow.comparator(key))
            .toList();
    return new DataFile(
        "data-" + sequence + ".parquet",
        length,
        rows.size(),
        new DataFile.Keys(
            keys.get(0),
            keys.get(keys.size() - 1),
            FileStats.keyStats(key, stats(key, schema.fields(), rows)),
            sequence,
            sequence),
        FileStats.valueStats(schema, 0, stats(schema.fields(), schema.fields(), rows)),
        schema.id(),
        0,
        0L,
        0L,
        DataFile.Source.APPEND,
        DataFile.Rare.NONE);
  }

  private static List<ColumnStats> stats(
      List<Field> columns, List<Field> fields, List<List<Object>> rows) {
    return columns.stream()
        .map(
            column ->
                column.type() instanceof AtomicType
                    ? stats(rows, Field.indexOf(fields, column.id()))
                    : ColumnStats.UNKNOWN)
        .toList();
  }

  private static ColumnStats stats(List<List<Object>> rows, int column) {
    List<Value> values =
        rows.stream().map(row -> (Value) row.get(column)).filter(Objects::nonNull).toList();
    return values.isEmpty()
        ? ColumnStats.ofConstant(null, rows.size())
        : new ColumnStats(
            Collections.min(values), Collections.max(values), (long) rows.size() - values.size());
  }
}
