package io.millrace.spark.table;

import io.millrace.core.api.Table;
import io.millrace.core.commit.Overwrite;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.table.Operation;
import io.millrace.spark.internal.CachedQueries;
import io.millrace.spark.sink.StatementOptions;
import io.millrace.spark.source.PartitionCondition;
import org.apache.spark.sql.connector.catalog.SupportsDeleteV2;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/** {@code TRUNCATE TABLE}, and a {@code DELETE} of whole partitions. Neither opens a data file. */
interface DroppableRows extends SupportsDeleteV2, SupportsRowLevelOperations {
  Table stored();

  @Override
  default boolean canDeleteWhere(Predicate[] conditions) {
    return !producesChangelog() && PartitionCondition.of(conditions, stored().schema()).isPresent();
  }

  @Override
  default void deleteWhere(Predicate[] conditions) {
    Overwrite.ofMatching(PartitionCondition.of(conditions, stored().schema()).orElseThrow())
        .by(Operation.DELETE)
        .commit(stored().newOverwrite(StatementOptions.ofSession(name())));
    CachedQueries.refresh(stored().location());
  }

  @Override
  default boolean truncateTable() {
    Overwrite.ofAll()
        .by(Operation.TRUNCATE)
        .commit(stored().newOverwrite(StatementOptions.ofSession(name())));
    CachedQueries.refresh(stored().location());
    return true;
  }

  /** Then a DELETE goes row by row, even without WHERE. */
  default boolean producesChangelog() {
    Options options = stored().schema().options();
    return options.get(MergeOptions.CHANGELOG_PRODUCER) != MergeOptions.ChangelogProducer.NONE
        || options.get(ChangelogOptions.DELETES_BY_ROW);
  }
}
