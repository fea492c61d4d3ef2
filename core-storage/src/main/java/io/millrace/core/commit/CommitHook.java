package io.millrace.core.commit;

import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.Hook;
import io.millrace.core.store.TableStore;
import io.millrace.core.write.NewFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Lets a feature take part in commits. */
public interface CommitHook extends Hook {
  /**
   * A step that each attempt to commit one write applies to its files.
   *
   * @param created is told of every new file, whether the commit comes to use it or not
   */
  default Optional<UnaryOperator<NewFiles>> packing(
      TableStore target, TaskRunner runner, Consumer<List<ManifestEntry>> created) {
    return Optional.empty();
  }

  /** Takes over the sequence numbers of an append table's new rows. */
  default Optional<Numbering> numbering(TableStore table) {
    return Optional.empty();
  }

  /** Whether the table may come to be restored without its last commits. */
  default boolean mayLoseCommits(TableStore table) {
    return false;
  }

  /** Numbers the new rows of one attempt to commit. */
  interface Numbering {
    /**
     * Gives the files their numbers.
     *
     * @param maxSequence no live file of {@code base} has a higher number
     */
    Numbered apply(
        Change change,
        List<ManifestEntry> fresh,
        @Nullable Snapshot base,
        long maxSequence,
        long timeMillis);
  }

  /** The new files, and what the snapshot is to record about their numbers. */
  record Numbered(List<ManifestEntry> files, Map<String, String> properties) {}
}
