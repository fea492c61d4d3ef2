package io.millrace.spark.internal.extension;

import io.millrace.core.options.Options;
import java.util.Map;

/**
 * One end of a range of commits, as the change feed's options give it. Those include their ends.
 */
enum RangeEnd {
  START("starting", 1),
  END("ending", -1);

  private final String prefix;
  private final int inward;

  RangeEnd(String prefix, int inward) {
    this.prefix = prefix;
    this.inward = inward;
  }

  /** The word with which the names of its options begin, Spark's as well as ours. */
  String prefix() {
    return prefix;
  }

  Options atVersion(String version) {
    return new Options(Map.of(prefix + "Version", version));
  }

  Options atVersion(long snapshot, boolean isIncluded) {
    return atVersion(Long.toString(isIncluded ? snapshot : snapshot + inward));
  }

  /** Commits are timed in milliseconds, so a finer time is rounded into the range. */
  Options atTime(long micros, boolean isIncluded) {
    long included = isIncluded ? micros : micros + inward;
    long millis = Math.floorDiv(this == START ? included + 999 : included, 1000);
    return new Options(Map.of(prefix + "Timestamp", Long.toString(millis)));
  }
}
