package io.millrace.core.tier;

import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a pass that nobody waits for has ended.
 *
 * @param interval the time until the next
 * @param warnedAt when a failure was last logged, unless a pass has succeeded since
 */
record BackgroundPass(Outcome outcome, Duration interval, @Nullable Long warnedAt) {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundPass.class);
  private static final Duration USUAL_INTERVAL = Options.EMPTY.get(TierOptions.INTERVAL);
  private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(15);

  /** Stands for the pass before the first. */
  static final BackgroundPass NONE = new BackgroundPass(Outcome.DONE, USUAL_INTERVAL, null);

  /** Makes the next, under the table's newest options. It logs what it cannot do. */
  BackgroundPass next(TableStore handle, Options catalogOptions) {
    Duration wanted = interval;
    try {
      Tiering tiering =
          handle.openMain().map(main -> new Tiering(main, catalogOptions)).orElse(null);
      if (tiering == null) {
        return new BackgroundPass(Outcome.DROPPED, interval, null);
      } else if (!tiering.isEnabled() || tiering.options().get(TierOptions.INTERVAL).isZero()) {
        return new BackgroundPass(Outcome.OFF, USUAL_INTERVAL, null);
      }
      wanted = tiering.options().get(TierOptions.INTERVAL);
      boolean hasCommit = tiering.pass(TaskRunner.SEQUENTIAL).uploadedSnapshot().isPresent();
      if (warnedAt != null) {
        LOG.info("Table {} is being tiered again", handle.name());
      }
      return new BackgroundPass(hasCommit ? Outcome.DONE : Outcome.NO_COMMIT, wanted, null);
    } catch (RuntimeException e) {
      long now = System.nanoTime();
      if (warnedAt != null && now - warnedAt <= BETWEEN_WARNINGS.toNanos()) {
        return new BackgroundPass(Outcome.FAILED, wanted, warnedAt);
      }
      LOG.warn(
          "Could not tier table {}. Writes go on, and passes keep trying; its $tiers shows the lag",
          handle.name(),
          e);
      return new BackgroundPass(Outcome.FAILED, wanted, now);
    }
  }

  enum Outcome {
    DONE,
    /** Done, in a table that has no snapshot yet. */
    NO_COMMIT,
    FAILED,
    /** The table has no remote tier, or an interval of 0. */
    OFF,
    DROPPED
  }
}
