package io.millrace.core.metadata;

import io.millrace.core.options.Options;
import io.millrace.core.options.StatsMode;
import io.millrace.core.options.StatsOptions;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts between the exact statistics of a data file and what its manifest entry keeps. */
public final class FileStats {
  private static final StatsMode KEY_MODE = StatsMode.truncate(128);

  private FileStats() {}

  /** Packs the statistics of each of the schema's columns, as far as its options keep them. */
  public static DataFile.ValueStats valueStats(
      TableSchema schema, int level, List<ColumnStats> exact) {
    Options options = schema.options();
    StatsMode levelMode =
        options
            .get(StatsOptions.MODE_PER_LEVEL)
            .getOrDefault(level, options.get(StatsOptions.MODE));
    int leadingColumns = options.get(StatsOptions.KEEP_FIRST_COLUMNS);
    boolean dense = options.get(StatsOptions.DENSE_STORE);

    List<Field> covered = new ArrayList<>();
    List<ColumnStats> kept = new ArrayList<>();
    for (int i = 0; i < schema.fields().size(); i++) {
      Field field = schema.fields().get(i);
      StatsMode mode =
          options
              .find(StatsOptions.COLUMN_MODE.forColumn(field.name()))
              .orElse(leadingColumns < 0 || i < leadingColumns ? levelMode : StatsMode.NONE);
      ColumnStats stats = reduce(exact.get(i), field.type(), mode);
      if (!dense || !stats.equals(ColumnStats.UNKNOWN)) {
        covered.add(field);
        kept.add(stats);
      }
    }
    return new DataFile.ValueStats(
        RowStats.of(covered, kept),
        covered.size() == schema.fields().size()
            ? null
            : covered.stream().map(Field::name).toList());
  }

  /** Packs the statistics of each key column. No option changes these. */
  public static RowStats keyStats(List<Field> keyFields, List<ColumnStats> exact) {
    return RowStats.of(
        keyFields,
        IntStream.range(0, keyFields.size())
            .mapToObj(i -> reduce(exact.get(i), keyFields.get(i).type(), KEY_MODE))
            .toList());
  }

  /** A column's statistics, in the type it has in the file. One that the file lacks is all null. */
  public static ColumnStats column(DataFile file, TableSchema fileSchema, int fieldId) {
    int position = Field.indexOf(fileSchema.fields(), fieldId);
    if (position < 0) {
      return ColumnStats.ofConstant(null, file.rowCount());
    }
    Field field = fileSchema.fields().get(position);
    List<String> covered = coveredColumns(file);
    int index = covered == null ? position : covered.indexOf(field.name());
    return index < 0 ? ColumnStats.UNKNOWN : file.valueStats().stats().column(index, field.type());
  }

  /** The names of the columns that a file's statistics are of; null for all. */
  static @Nullable List<String> coveredColumns(DataFile file) {
    List<String> named = file.valueStats().columns();
    return named == null ? file.rare().writeColumns() : named;
  }

  private static ColumnStats reduce(ColumnStats exact, DataType type, StatsMode mode) {
    if (!mode.countsNulls()) {
      return ColumnStats.UNKNOWN;
    }
    Value min = exact.min();
    Value max = exact.max();
    ColumnStats countOnly = new ColumnStats(null, null, exact.nullCount());
    if (mode.boundLength() == 0 || min == null || max == null) {
      return countOnly;
    }
    if (!type.kind().isString() && !type.kind().isBinary()) {
      return exact;
    }
    Truncation truncation = new Truncation(type.kind().isString(), mode.boundLength());
    return truncation
        .upperBound(max)
        .map(bound -> new ColumnStats(truncation.lowerBound(min), bound, exact.nullCount()))
        .orElse(countOnly);
  }
}
