package io.millrace.spark.source;

import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;

/** Translates conditions by which whole partitions are removed, where nothing may be left out. */
public final class PartitionCondition {
  private PartitionCondition() {}

  /** Empty unless the values of a row's partition decide all the conditions exactly. */
  public static Optional<Predicate> of(Expression[] conditions, TableSchema schema) {
    TranslatedFilter.Columns columns =
        new TranslatedFilter.Columns(schema.fields(), column -> Optional.empty());
    List<TranslatedFilter> filters =
        Stream.of(conditions).map(condition -> TranslatedFilter.of(condition, columns)).toList();
    Predicate all = Predicate.and(filters.stream().map(TranslatedFilter::predicate).toList());
    return filters.stream().allMatch(TranslatedFilter::exact)
            && schema.partitionFields().containsAll(all.columns())
        ? Optional.of(all)
        : Optional.empty();
  }
}
