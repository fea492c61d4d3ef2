package io.millrace.core.commit;

import io.millrace.core.fs.Location;
import io.millrace.core.metadata.SchemaStore;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.TableSchema;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Says that a writer's schema is not stored yet, and is to be published by its commit.
 *
 * @param previous the schema that it follows; null for a new table
 * @param fitsOldRows whether the rows that the table has can be read with it
 * @param mark a file that is there as long as those of the write are
 */
public record PendingSchema(
    @Nullable TableSchema previous, boolean fitsOldRows, @Nullable Location mark)
    implements Serializable {
  /** Refuses to go on unless the table is still as the writer found it. */
  void requireNext(CommitTarget target) {
    String table = target.name();
    if (!target.schemas().latest().equals(Optional.ofNullable(previous))) {
      throw previous == null
          ? new CommitConflictException(
              table, "another writer has just created it", "Append to it, or choose another name.")
          : new CommitConflictException(
              table, "it was altered, dropped or replaced during a write that changes its columns");
    } else if (mark != null && !target.storage().exists(mark)) {
      throw new CommitConflictException(table, "its directory was removed during the write");
    }
  }

  /**
   * Publishes schema and snapshot in the order that shows nobody rows under the wrong columns.
   * False if either has lost a race.
   */
  boolean publish(
      SchemaStore schemas, TableSchema schema, Snapshot snapshot, BooleanSupplier commit) {
    if (fitsOldRows) {
      return schemas.publish(schema) && commit.getAsBoolean();
    }
    return schemas.publishWith(schema, snapshot, commit);
  }
}
