package io.millrace.core.scan.plan;

import io.millrace.core.format.deletion.DeletionVectors;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.store.TableStore;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/** Tells which files of a key table may share live keys with others. Not thread-safe. */
final class MergeNeeds {
  private final TableStore table;
  private final MergeOptions.Engine engine;
  private final Map<Long, Boolean> vectorsSince = new HashMap<>();

  MergeNeeds(TableStore table) {
    this.table = table;
    this.engine = table.options().get(MergeOptions.ENGINE);
  }

  /** Whether a merged row can match a filter that none of its records matches. */
  boolean folds() {
    return engine.folds();
  }

  /**
   * Whether the file shares no live key with another such file, because whoever raised it above
   * level 0 looked its keys up, and then masked the older row or left the newer one out.
   */
  boolean isSettled(DataFile file) {
    return file.level() > 0
        && (engine == MergeOptions.Engine.FIRST_ROW
            || vectorsSince.computeIfAbsent(file.schemaId(), this::hasHadVectorsSince));
  }

  // While vectors were off, files were written and promoted without a lookup.
  private boolean hasHadVectorsSince(long fileSchemaId) {
    long schemaId = table.schema().id();
    long oldest = Math.min(fileSchemaId, schemaId);
    return LongStream.iterate(Math.max(fileSchemaId, schemaId), id -> id >= oldest, id -> id - 1)
        .allMatch(id -> DeletionVectors.areEnabled(table.fileSchema(id)));
  }
}
