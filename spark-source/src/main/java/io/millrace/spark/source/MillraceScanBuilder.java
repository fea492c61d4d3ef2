package io.millrace.spark.source;

import io.millrace.core.api.Table;
import io.millrace.core.api.TableView;
import io.millrace.core.api.Version;
import io.millrace.core.options.Options;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.table.MetadataFields;
import io.millrace.core.value.table.TableSchema;
import io.millrace.spark.internal.Catalyst;
import io.millrace.spark.internal.SessionQueries;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Collects the columns and filters of a scan. */
public final class MillraceScanBuilder
    implements SupportsPushDownV2Filters,
        SupportsPushDownRequiredColumns,
        SupportsPushDownLimit,
        SupportsPushDownAggregates {
  private final Table table;
  private final TableView view;
  private final TableSchema analyzed;
  private final Options readOptions;
  private final @Nullable BiFunction<List<Field>, String, MicroBatchStream> streams;
  private @Nullable Version resolved;
  private final List<Field> tableColumns;
  private final List<Predicate> pushed = new ArrayList<>();
  private final List<io.millrace.core.value.predicate.Predicate> conjuncts = new ArrayList<>();
  private List<Field> columns;
  private OptionalInt limit = OptionalInt.empty();
  private @Nullable MetadataAggregate aggregate;
  private boolean isAggregated;

  /**
   * Begins a scan. That of a batch query fixes its snapshot at once.
   *
   * @param analyzed the schema that Spark resolved the query against, perhaps long ago
   * @param streams opens a stream of some columns at a checkpoint; null where the scan can only be
   *     a batch
   */
  public MillraceScanBuilder(
      Table table,
      TableView view,
      TableSchema analyzed,
      Options readOptions,
      @Nullable BiFunction<List<Field>, String, MicroBatchStream> streams) {
    this.table = table;
    this.view = view;
    this.analyzed = analyzed;
    this.readOptions = readOptions;
    this.streams = streams;
    this.columns = view.columns(analyzed);
    this.tableColumns =
        Stream.of(columns, MetadataFields.of(analyzed), List.of(Table.rowId(analyzed)))
            .flatMap(List::stream)
            .toList();
    if (Catalyst.isOptimizing()) {
      version();
    }
  }

  /** Leaves every condition to Spark too, but for those that choosing partitions settles. */
  @Override
  public Predicate[] pushPredicates(Predicate[] conditions) {
    List<Predicate> remaining = new ArrayList<>();
    for (Predicate condition : conditions) {
      TranslatedFilter filter = TranslatedFilter.of(condition, version());
      if (!filter.predicate().isAlways()) {
        pushed.add(condition);
        conjuncts.add(filter.predicate());
      }
      if (!filter.choosesPartitions(version().schema()) || !version().choosesPartitionsExactly()) {
        remaining.add(condition);
      }
    }
    return remaining.toArray(Predicate[]::new);
  }

  @Override
  public Predicate[] pushedPredicates() {
    return pushed.toArray(Predicate[]::new);
  }

  @Override
  public void pruneColumns(StructType required) {
    List<Field> pruned = ColumnPruning.prune(tableColumns, required);
    int rowId = Field.indexOf(pruned, MetadataFields.ROW_ID);
    List<Field> inRowId =
        rowId < 0 ? List.of() : ((RowType) whole(pruned.get(rowId)).type()).fields();
    // A column is read once, and whole where the row id holds it or the engine compares its values.
    columns =
        pruned.stream()
            .map(
                column ->
                    column.equals(whole(column))
                            || column.id() == MetadataFields.ROW_ID
                            || inRowId.contains(whole(column))
                            || !version().canPruneMembers(whole(column))
                        ? whole(column)
                        : column)
            .toList();
  }

  private Field whole(Field pruned) {
    return tableColumns.get(Field.indexOf(tableColumns, pruned.id()));
  }

  /** Spark offers a limit, as it does aggregates, only if it has no condition left to apply. */
  @Override
  public boolean pushLimit(int rows) {
    limit = version().readsRows() ? OptionalInt.of(rows) : OptionalInt.empty();
    return limit.isPresent();
  }

  @Override
  public boolean supportCompletePushDown(Aggregation aggregation) {
    aggregate = MetadataAggregate.of(version(), filter(), aggregation).orElse(null);
    return aggregate != null && aggregate.isComplete();
  }

  /** Accepts what manifests were just found to answer, or else a count for Spark to sum. */
  @Override
  public boolean pushAggregation(Aggregation aggregation) {
    isAggregated = aggregate != null || CountScan.answers(aggregation);
    return isAggregated;
  }

  @Override
  public Scan build() {
    if (streams == null || resolved != null) {
      return batchScan();
    }
    BiFunction<List<Field>, String, MicroBatchStream> factory = streams;
    return new StreamScan(
        columns, checkpoint -> factory.apply(columns, checkpoint), this::batchScan);
  }

  private Scan batchScan() {
    if (!isAggregated) {
      return new MillraceScan(scanned(), columns, filter(), limit);
    }
    return aggregate != null
        ? new AnsweredScan(scanned(), aggregate)
        : new CountScan(new MillraceScan(scanned(), List.of(), filter(), limit));
  }

  /** The version that a batch scan reads. The first call fixes it. */
  public Version version() {
    if (resolved == null) {
      resolved = SessionQueries.versions().resolve(table, view, analyzed, readOptions);
    }
    return resolved;
  }

  public ScannedRows scanned() {
    Options all = version().schema().options().with(readOptions.asMap());
    boolean isNewest =
        view != TableView.CHANGES
            && TimeTravelOptions.OF_VERSIONS.stream()
                .allMatch(option -> all.text(option.key()).isEmpty());
    return new ScannedRows(version(), isNewest, List.copyOf(pushed));
  }

  /** Matches every row that the scan must return. */
  public io.millrace.core.value.predicate.Predicate filter() {
    return io.millrace.core.value.predicate.Predicate.and(conjuncts);
  }
}
