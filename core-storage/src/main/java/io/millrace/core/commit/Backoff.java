package io.millrace.core.commit;

import io.millrace.core.MillraceException;
import io.millrace.core.options.CommitOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Paces the retries of one commit, and ends them. */
final class Backoff {
  private static final double MAX_JITTER = 0.2;

  private final String table;
  private final Options options;
  private final long startNanos = System.nanoTime();
  private int retries;

  Backoff(String table, Options options) {
    this.table = table;
    this.options = options;
  }

  void awaitRetry() {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    if (retries >= options.get(CommitOptions.MAX_RETRIES)) {
      throw exhausted(CommitOptions.MAX_RETRIES);
    }
    if (options.find(CommitOptions.TIMEOUT).filter(t -> elapsed.compareTo(t) >= 0).isPresent()) {
      throw exhausted(CommitOptions.TIMEOUT);
    }
    double millis =
        Math.min(
            Math.scalb((double) options.get(CommitOptions.MIN_RETRY_WAIT).toMillis(), retries++),
            (double) options.get(CommitOptions.MAX_RETRY_WAIT).toMillis());
    try {
      Thread.sleep(Math.round(millis * (1 + ThreadLocalRandom.current().nextDouble(MAX_JITTER))));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MillraceException(
          "The commit to table %s was interrupted. Nothing was committed.".formatted(table), e);
    }
  }

  private CommitConflictException exhausted(Option<?> limit) {
    return new CommitConflictException(
        table,
        "other writers committed first in each of %d attempts".formatted(retries + 1),
        "Try again, or raise '%s'.".formatted(limit.key()));
  }
}
