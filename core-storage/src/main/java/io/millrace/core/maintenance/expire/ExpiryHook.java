package io.millrace.core.maintenance.expire;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.Hook;
import io.millrace.core.store.TableStore;

/** Lets a feature take part in expiry. */
public interface ExpiryHook extends Hook {
  /**
   * Removes rows for their age.
   *
   * @param isAsked false after a write, which need not look each time
   */
  default void removeOldRows(TableStore branch, boolean isAsked) {}

  /** The oldest snapshot that must stay. */
  default long firstNeeded(TableStore branch) {
    return Long.MAX_VALUE;
  }

  /** Comes before a snapshot is deleted. */
  default void beforeExpiry(TableStore branch, Snapshot snapshot) {}

  /** Follows a run that has expired some. */
  default void afterExpiry(TableStore branch) {}
}
