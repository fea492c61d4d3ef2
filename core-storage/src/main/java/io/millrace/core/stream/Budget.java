package io.millrace.core.stream;

import io.millrace.core.log.LogFiles;
import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.Options;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.scan.plan.Load;
import java.util.List;
import java.util.stream.Stream;

/** What one micro-batch may still take. Its first piece, or row, is taken whatever its size. */
final class Budget {
  private final Load limit;
  private final boolean isCounted;
  private Load taken = Load.NONE;
  private boolean isSpent;

  Budget(Options limits) {
    limit =
        new Load(
            limits.find(StreamOptions.MAX_FILES).map(Long::valueOf).orElse(Long.MAX_VALUE),
            limits.find(StreamOptions.MAX_BYTES).orElse(Long.MAX_VALUE),
            limits.find(StreamOptions.MAX_ROWS).map(Long::valueOf).orElse(Long.MAX_VALUE));
    isCounted =
        Stream.of(
                StreamOptions.MAX_FILES,
                StreamOptions.MAX_BYTES,
                StreamOptions.MAX_ROWS,
                StreamOptions.MIN_ROWS)
            .anyMatch(option -> limits.find(option).isPresent());
  }

  /** False if there is no limit, so that pieces need not be listed. */
  boolean isCounted() {
    return isCounted;
  }

  /** Whether something has not fitted. */
  boolean isSpent() {
    return isSpent;
  }

  /** Takes a piece if it fits. */
  boolean admits(List<DataFile> piece) {
    Load total = taken.plus(Load.of(piece));
    isSpent |= taken.files() > 0 && !total.isWithin(limit);
    if (!isSpent) {
      taken = total;
    }
    return !isSpent;
  }

  /** Takes as many of the offsets {@code [from, to)} as fit, and gives the first that is left. */
  long admit(LogFiles files, long from, long to) {
    // The steps double at first, so that the offsets of far files are not looked up.
    long fitting = from;
    long excessive = to + 1;
    for (long step = 1; excessive - fitting > 1; step = Math.min(2 * step, to)) {
      long probe = fitting + Math.min(step, (excessive - fitting) / 2);
      Load total = taken.plus(files.load(from, probe));
      if (total.rows() <= Math.max(1, taken.rows()) || total.isWithin(limit)) {
        fitting = probe;
      } else {
        excessive = probe;
      }
    }
    taken = taken.plus(files.load(from, fitting));
    isSpent |= fitting < to;
    return fitting;
  }

  long rows() {
    return taken.rows();
  }
}
