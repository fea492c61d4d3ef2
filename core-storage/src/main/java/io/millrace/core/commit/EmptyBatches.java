package io.millrace.core.commit;

import io.millrace.core.store.SideState;

/**
 * A sink's newest run of batches that needed no commit, both ends included. After a restore it
 * tells them from batches that were lost. Its key is the hash of the sink's application.
 */
public record EmptyBatches(long first, long last) {
  public static final SideState<EmptyBatches> NOTE =
      new SideState<>("tier/empty-", EmptyBatches.class, SideState.Keeping.BACKED_UP);

  boolean contains(long batch) {
    return first <= batch && batch <= last;
  }
}
