package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.metadata.FileStats;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.scan.fold.FoldRules;
import io.millrace.core.scan.fold.OverflowRisk;
import io.millrace.core.scan.merge.MergeRules;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Field;
import io.millrace.core.value.Value;
import io.millrace.core.value.table.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells when the newest runs of a bucket can be merged without the older ones, and every row stays
 * as it is.
 */
record PartialFolds(TableStore table) {
  boolean areExact(List<DataFile> picked, List<DataFile> older) {
    Options options = table.options();
    // A lookup folds with the older record in any case.
    if (!options.get(MergeOptions.ENGINE).folds() || MergeOptions.needsLookup(options)) {
      return true;
    }
    FoldRules rules = new FoldRules(table.schema());
    // A retraction that is folded into newer records no longer acts on older ones.
    return (options.get(MergeOptions.IGNORE_DELETE)
            || picked.stream().noneMatch(DataFile::mayHaveRetractions))
        && rules.additionsAssociate()
        && (!rules.isPlaceBound() || allFollow(picked, older))
        && !new OverflowRisk(table.schema(), table::fileSchema).isShownBy(picked);
  }

  /** Whether statistics show that the sequence fields put no older record after a picked one. */
  private boolean allFollow(List<DataFile> picked, List<DataFile> older) {
    List<Field> ordering = new MergeRules(table.schema()).sequenceFields();
    Field column = ordering.get(0);
    boolean descending =
        table.options().get(MergeOptions.SEQUENCE_ORDER) == MergeOptions.SortOrder.DESCENDING;
    if (!picked.stream().allMatch(file -> Objects.equals(stats(file, column).nullCount(), 0L))) {
      return false;
    }
    Optional<Value> low =
        bound(descending ? picked : older, column, ColumnStats::max, Comparator.naturalOrder());
    Optional<Value> high =
        bound(descending ? older : picked, column, ColumnStats::min, Comparator.reverseOrder());
    // Of two records that tie, the picked one is the later.
    return low.isPresent()
        && high.isPresent()
        && low.get().compareTo(high.get()) < (ordering.size() == 1 ? 1 : 0);
  }

  private Optional<Value> bound(
      List<DataFile> files,
      Field column,
      Function<ColumnStats, @Nullable Value> end,
      Comparator<Value> order) {
    List<Value> ends = new ArrayList<>();
    for (DataFile file : files) {
      Value value = end.apply(stats(file, column));
      if (value == null) {
        return Optional.empty();
      }
      ends.add(value);
    }
    return ends.stream().max(order);
  }

  // The bounds of floats may leave NaN out.
  private ColumnStats stats(DataFile file, Field column) {
    TableSchema schema = table.fileSchema(file.schemaId());
    int index = Field.indexOf(schema.fields(), column.id());
    boolean isComparable =
        index >= 0
            && schema.fields().get(index).type().notNull().equals(column.type().notNull())
            && !column.type().kind().isFloatingPoint();
    return isComparable ? FileStats.column(file, schema, column.id()) : ColumnStats.UNKNOWN;
  }
}
