package io.millrace.core.table;

import io.millrace.core.compact.FullCompaction;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.task.TaskRunner;
import io.millrace.core.write.FileTarget;
import java.util.Optional;
import java.util.Set;

/** Compacts one table. */
public record Compactor(Table table, TaskRunner runner) {
  /** Compacts every bucket fully; empty if there was nothing to do. */
  public Optional<Snapshot> full() {
    Table current = table.reopened();
    TableVersion version = current.newestVersion();
    current.requireWritable();
    FileTarget target = new FileTarget(table.storage(), version.paths(), version.schema());
    return new FullCompaction(
            target, version.files(), version.deletionVectors(), version::fileSchema)
        .run(table.name(), runner, current.committer());
  }

  void afterWrite(Set<Bucket> written) {}
}
