package io.millrace.core.log;

import io.millrace.core.metadata.Snapshot;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The offsets that a snapshot of a log table spans. Each row of the table has one, which rises in
 * the order of commits and stays with the row through packing. Every commit carries these forward.
 *
 * @param start no row from here on has been removed for its age
 * @param end the offset that the next row gets
 */
public record LogBounds(long start, long end) implements Serializable {
  public static final LogBounds EMPTY = new LogBounds(0, 0);

  private static final String START = "millrace.log.start";
  private static final String END = "millrace.log.end";
  private static final String FIRST = "millrace.log.first";

  public static LogBounds of(@Nullable Snapshot snapshot) {
    return snapshot == null || !snapshot.properties().containsKey(END)
        ? EMPTY
        : new LogBounds(
            Long.parseLong(snapshot.properties().getOrDefault(START, "0")),
            Long.parseLong(snapshot.properties().get(END)));
  }

  /** The first offset that a commit gave out, if it says so. */
  static Optional<Long> firstOf(Snapshot commit) {
    return Optional.ofNullable(commit.properties().get(FIRST)).map(Long::valueOf);
  }

  Map<String, String> toProperties(long first) {
    return Map.of(
        START, Long.toString(start), END, Long.toString(end), FIRST, Long.toString(first));
  }
}
