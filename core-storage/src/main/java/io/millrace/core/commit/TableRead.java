package io.millrace.core.commit;

import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.version.TableVersion;
import java.util.function.Supplier;

/**
 * Rows of its own table that a write has read, as the newest.
 *
 * @param filter matches all those rows. It may cost a job, and is asked for only after a commit
 *     that could have changed them.
 */
public record TableRead(TableVersion version, Supplier<Predicate> filter) {
  /** Of a write that depends on no rows but those that it replaces. */
  static TableRead ofReplacedRows(TableVersion version) {
    return new TableRead(version, Predicate::never);
  }

  long snapshotId() {
    return version.snapshot() == null ? 0 : version.snapshot().id();
  }
}
