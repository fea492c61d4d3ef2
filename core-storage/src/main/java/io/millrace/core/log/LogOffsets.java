package io.millrace.core.log;

import io.millrace.core.commit.Change;
import io.millrace.core.commit.CommitHook;
import io.millrace.core.metadata.Bucket;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.value.table.Operation;
import io.millrace.core.value.table.TableSchema;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the new rows of a log table their offsets, and carries its bounds from commit to commit.
 */
record LogOffsets(TableSchema schema) implements CommitHook.Numbering {
  /** The files come in the order in which a stream reads them, and are as old as their commit. */
  @Override
  public CommitHook.Numbered apply(
      Change change,
      List<ManifestEntry> fresh,
      @Nullable Snapshot base,
      long maxSequence,
      long timeMillis) {
    LogBounds before = LogBounds.of(base);
    // Another engine's commit records no bounds, and the live files then tell which are taken.
    long first =
        base == null || base.isByMillrace()
            ? before.end()
            : Math.max(before.end(), maxSequence + 1);
    Change.Restored restored = change.restored();
    if (restored != null
        && restored.joint() != null
        && LogBounds.of(restored.joint()).end() == first) {
      // No offset of the target has ever been another row's here, so its rows keep their order.
      LogBounds target = LogBounds.of(restored.target());
      LogBounds after =
          new LogBounds(Math.max(before.start(), target.start()), Math.max(first, target.end()));
      return new CommitHook.Numbered(fresh, after.toProperties(first));
    }
    long start = before.start();
    if (change.operation() == Operation.RETENTION) {
      // A rewritten file can outlive later offsets. Streams see its removal only if the start
      // moves.
      start++;
      for (ManifestEntry entry : change.entries()) {
        start = Math.max(start, entry.file().keys().maxSequence() + 1);
      }
    }
    Comparator<ManifestEntry> order =
        Comparator.comparing(ManifestEntry::bucket, Bucket.order(schema))
            .thenComparingLong(entry -> restored == null ? 0 : entry.file().keys().minSequence());
    long rows = fresh.stream().mapToLong(entry -> entry.file().rowCount()).sum();
    return new CommitHook.Numbered(
        ManifestEntry.numberedFrom(
            first,
            fresh.stream()
                .sorted(order)
                .map(
                    entry ->
                        ManifestEntry.add(
                            entry.bucket(),
                            OffsetRuns.forgottenBy(entry.file()).createdAt(timeMillis)))
                .toList()),
        new LogBounds(start, first + rows).toProperties(first));
  }
}
