package io.millrace.core.commit;

import io.millrace.core.MillraceException;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.store.TableStore;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stops a sink whose checkpoint is ahead of a restored table. A sink numbers its batches from 0
 * without gaps, so each one before this must be committed, or known to have been empty.
 */
record LostBatches(TableStore target, Transaction batch) {
  private static final Logger LOG = LoggerFactory.getLogger(LostBatches.class);

  /**
   * Asks nothing of the store if the batch follows the sink's last commit.
   *
   * @param last that commit, if the table has one
   */
  void requireNone(Optional<Snapshot> last) {
    if (batch.needsAllEarlier() && firstAfter(last) < batch.version()) {
      restore()
          .filter(mark -> areLost(last, mark))
          .ifPresent(
              mark -> {
                throw refusal(last, mark);
              });
    }
  }

  /** The same for a batch without rows, which a tiered table then notes. */
  void passEmpty(Supplier<Optional<Snapshot>> lastCommit) {
    if (target.hooks().of(CommitHook.class).noneMatch(hook -> hook.mayLoseCommits(target))) {
      return;
    }
    long first =
        empty()
            .filter(run -> run.contains(batch.version() - 1) || run.contains(batch.version()))
            .map(EmptyBatches::first)
            .orElse(batch.version());
    if (restore().isPresent()) {
      Optional<Snapshot> last = lastCommit.get();
      requireNone(last);
      if (!batch.needsAllEarlier()) {
        // The user has given them up, so the next batch must not miss them.
        first = Math.min(first, firstAfter(last));
      }
    }
    try {
      EmptyBatches.NOTE.in(target).put(batch.key(), new EmptyBatches(first, batch.version()));
    } catch (StorageException e) {
      LOG.warn(
          "Could not note in table {} that batch {} was empty", target.name(), batch.version(), e);
    }
  }

  private boolean areLost(Optional<Snapshot> last, RestoreMark restore) {
    return last.filter(commit -> commit.id() > restore.snapshot()).isEmpty()
        && firstUnknown(last) < batch.version();
  }

  private long firstUnknown(Optional<Snapshot> last) {
    long first = firstAfter(last);
    return empty().filter(run -> run.contains(first)).map(run -> run.last() + 1).orElse(first);
  }

  private static long firstAfter(Optional<Snapshot> last) {
    return last.map(commit -> commit.commit().identifier() + 1).orElse(0L);
  }

  private Optional<RestoreMark> restore() {
    return RestoreMark.NOTE.in(target).find();
  }

  private Optional<EmptyBatches> empty() {
    return EmptyBatches.NOTE.in(target).find(batch.key());
  }

  private MillraceException refusal(Optional<Snapshot> last, RestoreMark restore) {
    return new MillraceException(
        ("Cannot write batch %d to table %s: it was restored to snapshot %d, and lacks this query's batches %d to %d,"
                + " which the checkpoint counts as written. Write their rows again, as by a query with a new checkpoint"
                + " that begins where batch %d did. To go on without them, or if they were empty, set the option '%s' to %d.")
            .formatted(
                batch.version(),
                target.name(),
                restore.snapshot(),
                firstUnknown(last),
                batch.version() - 1,
                firstUnknown(last),
                WriteOptions.RESUME_AT_BATCH.key(),
                batch.version()));
  }
}
