package io.millrace.spark.table;

import io.millrace.core.commit.Operation;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.table.Overwrite;
import io.millrace.core.table.Table;
import io.millrace.spark.sink.StatementOptions;
import io.millrace.spark.source.PartitionCondition;
import io.millrace.spark.source.QueryVersions;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsDeleteV2;
import org.apache.spark.sql.connector.catalog.SupportsRowLevelOperations;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/** {@code TRUNCATE TABLE}, and a {@code DELETE} of whole partitions. Neither opens a data file. */
interface DroppableRows extends SupportsDeleteV2, SupportsRowLevelOperations {
  Table stored();

  @Override
  default boolean canDeleteWhere(Predicate[] conditions) {
    return PartitionCondition.of(conditions, stored().schema())
        .filter(filter -> !producesChangelog() || (filter.isAlways() && isBareDelete()))
        .isPresent();
  }

  @Override
  default void deleteWhere(Predicate[] conditions) {
    if (producesChangelog()) {
      SparkSession.active().sql("DELETE FROM " + name() + " WHERE 1 = 1");
    } else {
      Overwrite.ofMatching(PartitionCondition.of(conditions, stored().schema()).orElseThrow())
          .by(Operation.DELETE)
          .commit(stored(), StatementOptions.ofSession());
    }
  }

  @Override
  default boolean truncateTable() {
    Overwrite.ofAll().by(Operation.TRUNCATE).commit(stored(), StatementOptions.ofSession());
    return true;
  }

  /**
   * Spark asks while it optimizes if it could delete row by row instead. For a DELETE without WHERE
   * it prepares no such plan and asks later, so {@link #deleteWhere} has to make one.
   */
  private boolean isBareDelete() {
    return !QueryVersions.isOptimizing();
  }

  private boolean producesChangelog() {
    return stored().schema().options().get(MergeOptions.CHANGELOG_PRODUCER)
        != MergeOptions.ChangelogProducer.NONE;
  }
}
