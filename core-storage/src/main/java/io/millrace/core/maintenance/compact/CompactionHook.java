package io.millrace.core.maintenance.compact;

import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.store.Hook;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.Optional;

/** Lets a feature compact its tables in its own way. */
public interface CompactionHook extends Hook {
  /**
   * The work on one bucket of an append table, in place of the usual packing.
   *
   * @param isAfterWrite whether a write waits for it, whatever the strategy
   */
  Optional<List<Work>> plan(
      CompactionInput input,
      Bucket bucket,
      List<DataFile> files,
      Strategy strategy,
      boolean isAfterWrite);

  /** Refuses a table whose rows must not be sorted. */
  void requireSortable(String action, TableSchema schema);
}
