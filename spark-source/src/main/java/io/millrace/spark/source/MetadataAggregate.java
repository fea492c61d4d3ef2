package io.millrace.spark.source;

import io.millrace.core.api.Version;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Totals;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.spark.internal.Catalyst;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * {@code COUNT}, {@code MIN} and {@code MAX}, perhaps grouped by partition columns, answered from
 * manifests.
 *
 * @param fields the group columns, and then one for each function
 * @param isComplete false if Spark has to combine the results, which then hold {@link
 *     CountScan#terms}
 */
record MetadataAggregate(
    List<Field> fields, List<List<@Nullable Value>> results, boolean isComplete, String description)
    implements LocalScan {

  /** The answer, if manifests give it exactly. The filter tests partition columns alone. */
  static Optional<MetadataAggregate> of(
      Version version, Predicate filter, Aggregation aggregation) {
    List<AggregateFunc> functions = List.of(aggregation.aggregateExpressions());
    List<Field> groupColumns =
        Stream.of(aggregation.groupByExpressions())
            .flatMap(
                group -> TranslatedFilter.atomicColumn(group, version.schema().fields()).stream())
            .filter(version.schema().partitionFields()::contains)
            .filter(MetadataAggregate::groupsAsInSpark)
            .toList();
    List<Optional<Field>> arguments =
        functions.stream().map(function -> argument(function, version.schema().fields())).toList();
    boolean understood =
        groupColumns.size() == aggregation.groupByExpressions().length
            && IntStream.range(0, functions.size())
                .allMatch(
                    i -> functions.get(i) instanceof CountStar || arguments.get(i).isPresent());
    if (!understood) {
      return Optional.empty();
    }
    List<Field> columns = arguments.stream().flatMap(Optional::stream).distinct().toList();
    List<Field> fields = new ArrayList<>(groupColumns);
    List<Output> outputs = new ArrayList<>();
    for (int i = 0; i < functions.size(); i++) {
      Output output =
          new Output(functions.get(i), arguments.get(i).map(columns::indexOf).orElse(-1));
      outputs.add(output);
      fields.add(new Field(i, functions.get(i).describe(), output.type(columns)));
    }
    boolean isComplete =
        functions.stream().noneMatch(CountStar.class::isInstance)
            || Catalyst.plansNoDistinctAggregate();
    String description =
        "MillraceAggregate Snapshot: %s, Aggregates: %s"
            .formatted(version, functions.stream().map(Expression::describe).toList());
    return version
        .totals(filter, groupColumns, columns)
        .map(groups -> groups.isEmpty() && groupColumns.isEmpty() ? noRows(columns) : groups)
        .filter(groups -> groups.values().stream().allMatch(each -> answers(outputs, each)))
        .map(
            groups ->
                new MetadataAggregate(
                    fields, rows(outputs, groups, isComplete), isComplete, description));
  }

  @Override
  public StructType readSchema() {
    return SparkTypes.toSpark(fields);
  }

  @Override
  public InternalRow[] rows() {
    return PartitionRows.of(fields, results).toArray(InternalRow[]::new);
  }

  private static Map<List<@Nullable Value>, Totals> noRows(List<Field> columns) {
    return Map.of(List.of(), new Totals(columns.size()));
  }

  private static boolean answers(List<Output> outputs, Totals totals) {
    return outputs.stream().allMatch(output -> output.isKnown(totals));
  }

  private static List<List<@Nullable Value>> rows(
      List<Output> outputs, Map<List<@Nullable Value>, Totals> groups, boolean isComplete) {
    List<List<@Nullable Value>> rows = new ArrayList<>();
    groups.forEach(
        (group, totals) -> {
          List<Long> terms =
              isComplete ? List.of(totals.rowCount()) : CountScan.terms(totals.rowCount());
          for (int i = 0; i < terms.size(); i++) {
            List<@Nullable Value> values = new ArrayList<>(group);
            for (Output output : outputs) {
              values.add(output.value(totals, terms.get(i), i == 0));
            }
            rows.add(values);
          }
        });
    return rows;
  }

  // Spark takes both zeros for one value, and sees no nanoseconds.
  private static boolean groupsAsInSpark(Field column) {
    TypeKind kind = column.type().kind();
    return !kind.isFloatingPoint()
        && !(kind.isTimestamp() && column.type().layout() == Layout.BYTES);
  }

  private static Optional<Field> argument(AggregateFunc function, List<Field> columns) {
    boolean known =
        function instanceof Min
            || function instanceof Max
            || (function instanceof Count count && !count.isDistinct());
    return known
        ? TranslatedFilter.atomicColumn(function.children()[0], columns)
        : Optional.empty();
  }

  /** One function of the column with this index among those that are summed up. */
  private record Output(AggregateFunc function, int column) {
    DataType type(List<Field> columns) {
      return isCount()
          ? AtomicType.BIGINT.notNull()
          : columns.get(column).type().withNullable(true);
    }

    boolean isKnown(Totals totals) {
      return function instanceof CountStar
          || (isCount()
              ? totals.valueCount(column).isPresent()
              : totals.extremes(column).isPresent());
    }

    /** Of a group's rows, each has one term of the row count, and the first all other counts. */
    @Nullable Value value(Totals totals, long term, boolean isFirst) {
      if (function instanceof CountStar) {
        return Value.ofLong(term);
      } else if (isCount()) {
        return Value.ofLong(isFirst ? totals.valueCount(column).orElseThrow() : 0);
      }
      ColumnStats extremes = totals.extremes(column).orElseThrow();
      return function instanceof Min ? extremes.min() : extremes.max();
    }

    private boolean isCount() {
      return function instanceof CountStar || function instanceof Count;
    }
  }
}
