package io.millrace.core.api;

import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.Operation;
import org.jspecify.annotations.Nullable;

/**
 * What a write does to the rows that are there.
 *
 * @param statement is named in the snapshot
 * @param partitions those that an overwrite empties; null for those that receive rows
 */
public record WriteMode(Operation statement, boolean overwrites, @Nullable Predicate partitions) {
  public static final WriteMode REPLACE_WRITTEN = new WriteMode(Operation.OVERWRITE, true, null);

  /** An insert or upsert. */
  public static WriteMode add(Operation statement) {
    return new WriteMode(statement, false, null);
  }

  /** The filter must test partition columns only. */
  public static WriteMode replace(Predicate partitions, Operation statement) {
    return new WriteMode(statement, true, partitions);
  }
}
