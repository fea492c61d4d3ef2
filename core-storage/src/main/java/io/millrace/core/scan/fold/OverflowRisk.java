package io.millrace.core.scan.fold;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.table.TableSchema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * Tells from the statistics of files whether a {@code sum} or {@code product} of their records
 * could overflow.
 */
public final class OverflowRisk {
  private final FoldRules rules;
  private final List<Field> columns;
  private final LongFunction<TableSchema> fileSchemas;

  /** For a table whose engine folds. */
  public OverflowRisk(TableSchema schema, LongFunction<TableSchema> fileSchemas) {
    this.rules = new FoldRules(schema);
    this.columns = schema.fields().stream().filter(rules::canOverflow).toList();
    this.fileSchemas = fileSchemas;
  }

  public boolean exists() {
    return !columns.isEmpty();
  }

  /** The columns for which the statistics of these files of one bucket do not rule it out. */
  public List<Field> notRuledOut(List<DataFile> files) {
    return columns.stream()
        .filter(column -> bound(column, files).map(bound -> exceeds(bound, column)).orElse(true))
        .toList();
  }

  /** Whether the files have statistics, and those have values that are large enough. */
  public boolean isShownBy(List<DataFile> files) {
    return columns.stream()
        .anyMatch(
            column -> bound(column, files).map(bound -> exceeds(bound, column)).orElse(false));
  }

  /** The greatest magnitude of a result. A key has at most one record in each run. */
  private Optional<BigDecimal> bound(Field column, List<DataFile> files) {
    boolean multiplies = rules.rule(column).function() == AggregateFunction.PRODUCT;
    Map<String, BigDecimal> byRun = new HashMap<>();
    for (DataFile file : files) {
      Optional<BigDecimal> magnitude = magnitude(column, file);
      if (magnitude.isEmpty() || (multiplies && file.mayHaveRetractions())) {
        return Optional.empty();
      }
      byRun.merge(
          file.level() == 0 ? file.name() : "level " + file.level(),
          magnitude.get(),
          BigDecimal::max);
    }
    return multiplies
        // Each step may round up.
        ? byRun.values().stream()
            .map(each -> each.setScale(0, RoundingMode.UP).max(BigDecimal.ONE))
            .reduce(BigDecimal::multiply)
        : byRun.values().stream().reduce(BigDecimal::add);
  }

  private Optional<BigDecimal> magnitude(Field column, DataFile file) {
    TableSchema schema = fileSchemas.apply(file.schemaId());
    ColumnStats stats = FileStats.column(file, schema, column.id());
    if (Objects.equals(stats.nullCount(), file.rowCount())) {
      return Optional.of(BigDecimal.ZERO);
    }
    AtomicType type = schema.fields().get(Field.indexOf(schema.fields(), column.id())).atomicType();
    boolean isExact = type.kind().isInteger() || type.kind() == TypeKind.DECIMAL;
    if (!isExact || stats.min() == null || stats.max() == null) {
      return Optional.empty();
    }
    return Optional.of(stats.min().asDecimal(type).abs().max(stats.max().asDecimal(type).abs()));
  }

  private static boolean exceeds(BigDecimal bound, Field column) {
    return bound.compareTo(
            new BigDecimal(greatestUnscaled(column.atomicType()), column.atomicType().scale()))
        > 0;
  }

  static BigInteger greatestUnscaled(AtomicType type) {
    return switch (type.kind()) {
      case TINYINT -> BigInteger.valueOf(Byte.MAX_VALUE);
      case SMALLINT -> BigInteger.valueOf(Short.MAX_VALUE);
      case INT -> BigInteger.valueOf(Integer.MAX_VALUE);
      case DECIMAL -> BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE);
      default -> BigInteger.valueOf(Long.MAX_VALUE);
    };
  }
}
