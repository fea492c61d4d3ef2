package io.millrace.spark.source;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.MetadataFields;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.Options;
import io.millrace.core.table.Table;
import io.millrace.core.table.TableVersion;
import io.millrace.core.table.TableView;
import io.millrace.core.types.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;

/** Collects the columns and filters of a scan. */
public final class MillraceScanBuilder
    implements SupportsPushDownV2Filters, SupportsPushDownRequiredColumns {
  private final TableVersion version;
  private final List<Field> tableColumns;
  private final List<Predicate> pushed = new ArrayList<>();
  private final List<io.millrace.core.predicate.Predicate> conjuncts = new ArrayList<>();
  private List<Field> columns;

  /**
   * Fixes the snapshot to read.
   *
   * @param analyzed the schema that Spark resolved the query against, perhaps long ago
   */
  public MillraceScanBuilder(
      Table table, TableView view, TableSchema analyzed, Options readOptions) {
    this.version = view.of(withColumnsOf(analyzed, QueryVersions.resolve(table, readOptions)));
    this.columns = view.columns(analyzed);
    this.tableColumns =
        Stream.concat(columns.stream(), MetadataFields.of(analyzed).stream()).toList();
  }

  /** Leaves every condition to Spark too, but for those that choosing partitions settles. */
  @Override
  public Predicate[] pushPredicates(Predicate[] conditions) {
    List<Predicate> remaining = new ArrayList<>();
    for (Predicate condition : conditions) {
      TranslatedFilter filter = TranslatedFilter.of(condition, version.schema().fields());
      if (!filter.predicate().isAlways()) {
        pushed.add(condition);
        conjuncts.add(filter.predicate());
      }
      if (!filter.exact()
          || !version.schema().partitionFields().containsAll(filter.predicate().columns())) {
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
    columns = ColumnPruning.prune(tableColumns, required).stream().map(this::readable).toList();
  }

  /** The whole column, where the engine compares its values. */
  private Field readable(Field pruned) {
    Field whole = tableColumns.get(Field.indexOf(tableColumns, pruned.id()));
    return pruned.equals(whole) || !version.canPruneMembers(whole) ? whole : pruned;
  }

  @Override
  public Scan build() {
    return new MillraceScan(
        version, columns, io.millrace.core.predicate.Predicate.and(conjuncts), pushed);
  }

  /**
   * Reconciles the version with the columns that Spark expects. They differ if the table was
   * altered after the query was resolved, or if a read option, which Spark hands over only after
   * that, travels to an older schema.
   */
  private static TableVersion withColumnsOf(TableSchema analyzed, TableVersion version) {
    TableSchema schema = version.schema();
    if (schema.id() < analyzed.id() && isInHistory(analyzed, version.table())) {
      return version.withSchema(analyzed.withOptions(schema.options()));
    }
    for (Field expected : analyzed.fields()) {
      if (schema.fields().stream().noneMatch(field -> isSameColumn(field, expected))) {
        throw new MillraceException(
            ("Cannot read table %s: its column '%s' has changed since the query was defined."
                    + " Create the DataFrame or view again.")
                .formatted(version.table().name(), expected.name()));
      }
    }
    return version;
  }

  // False for a table that was dropped and created again, whose field ids mean something else.
  private static boolean isInHistory(TableSchema schema, Table table) {
    return table.schemas().latest().filter(latest -> latest.id() >= schema.id()).isPresent()
        && table.schemas().read(schema.id()).timeMillis() == schema.timeMillis();
  }

  private static boolean isSameColumn(Field left, Field right) {
    return left.id() == right.id()
        && left.name().equals(right.name())
        && left.type().equals(right.type());
  }
}
