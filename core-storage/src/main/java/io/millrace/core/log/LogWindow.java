package io.millrace.core.log;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import java.time.Duration;
import java.util.Objects;

/**
 * The fixed spans of time, counted from the epoch, within which log files are packed. A packed file
 * is as old as its newest row, so this is how long its oldest can outlive the TTL.
 */
public record LogWindow(Duration length) {
  private static final int WINDOWS_PER_TTL = 10;
  private static final Duration LONGEST = Duration.ofDays(1);

  public static LogWindow of(Options options) {
    return new LogWindow(
        options
            .find(LogOptions.TTL)
            .map(ttl -> ttl.dividedBy(WINDOWS_PER_TTL))
            .filter(share -> share.compareTo(LONGEST) < 0)
            .orElse(LONGEST));
  }

  boolean holdsBoth(DataFile one, DataFile other) {
    return numberOf(one) == numberOf(other);
  }

  private long numberOf(DataFile file) {
    return Objects.requireNonNullElse(file.creationTime(), 0L) / Math.max(1, length.toMillis());
  }
}
