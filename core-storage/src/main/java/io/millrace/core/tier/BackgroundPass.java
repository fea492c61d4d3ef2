package io.millrace.core.tier;

import io.millrace.core.options.Options;
import io.millrace.core.options.TierOptions;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.store.TableStore;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass that nobody waits for, under the table's newest options. It logs what it cannot do. */
final class BackgroundPass {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundPass.class);
  private static final Duration USUAL_INTERVAL = Options.EMPTY.get(TierOptions.INTERVAL);
  private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(15);

  private final TableStore handle;
  private final Options catalogOptions;
  private final boolean followsChanges;
  private Outcome outcome = Outcome.FAILED;
  private boolean foundNoCommit;
  private Duration interval;
  private @Nullable Long warnedAt;

  BackgroundPass(
      TableStore handle,
      Options catalogOptions,
      boolean followsChanges,
      @Nullable BackgroundPass last) {
    this.handle = handle;
    this.catalogOptions = catalogOptions;
    this.followsChanges = followsChanges;
    this.interval = last == null ? USUAL_INTERVAL : last.interval;
    this.warnedAt = last == null ? null : last.warnedAt;
  }

  void run() {
    try {
      outcome = handle.openMain().map(this::tier).orElse(Outcome.DROPPED);
      if (warnedAt != null && outcome == Outcome.DONE) {
        LOG.info("Table {} is being tiered again", handle.name());
      }
      warnedAt = null;
    } catch (RuntimeException e) {
      warn(e);
    }
  }

  Outcome outcome() {
    return outcome;
  }

  /** The time until the next pass. */
  Duration interval() {
    return interval;
  }

  boolean foundNoCommit() {
    return foundNoCommit;
  }

  boolean followsChanges() {
    return followsChanges;
  }

  private Outcome tier(TableStore table) {
    Tiering tiering = new Tiering(table, catalogOptions);
    Duration wanted =
        tiering.isEnabled() ? tiering.options().get(TierOptions.INTERVAL) : Duration.ZERO;
    if (wanted.isZero()) {
      interval = USUAL_INTERVAL;
      return Outcome.OFF;
    }
    interval = wanted;
    foundNoCommit = tiering.pass(TaskRunner.SEQUENTIAL).uploadedSnapshot().isEmpty();
    return Outcome.DONE;
  }

  private void warn(RuntimeException failure) {
    long now = System.nanoTime();
    if (warnedAt == null || now - warnedAt > BETWEEN_WARNINGS.toNanos()) {
      warnedAt = now;
      LOG.warn(
          "Could not tier table {}. Writes go on, and passes keep trying; its $tiers shows the lag",
          handle.name(),
          failure);
    }
  }

  enum Outcome {
    DONE,
    FAILED,
    /** The table has no remote tier, or an interval of 0. */
    OFF,
    DROPPED
  }
}
