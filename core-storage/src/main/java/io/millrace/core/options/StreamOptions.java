package io.millrace.core.options;

import java.time.Duration;

/** Where a stream begins, how much each of its batches takes, and what it does with overwrites. */
public final class StreamOptions {
  public static final Option<Integer> MAX_FILES =
      Option.optional(
          "read.stream.maxFilesPerTrigger",
          OptionType.atLeast(1),
          "The most files in a micro-batch.");
  public static final Option<Long> MAX_BYTES =
      Option.optional(
          "read.stream.maxBytesPerTrigger",
          OptionType.SIZE,
          "The most bytes of files in a micro-batch.");
  public static final Option<Integer> MAX_ROWS =
      Option.optional(
          "read.stream.maxRowsPerTrigger",
          OptionType.atLeast(1),
          "The most stored records in a micro-batch.");
  public static final Option<Integer> MIN_ROWS =
      Option.optional(
          "read.stream.minRowsPerTrigger",
          OptionType.atLeast(1),
          "Holds a micro-batch back while it has fewer records.");
  public static final Option<Duration> MAX_DELAY =
      Option.optional(
          "read.stream.maxTriggerDelayMs",
          OptionType.DURATION,
          "The longest that a micro-batch is held back.");
  public static final Option<Boolean> SKIP_OVERWRITES =
      Option.of(
          "read.stream.skipOverwrites",
          OptionType.BOOLEAN,
          "false",
          "Passes over commits that overwrite or delete rows without a changelog.");
  public static final Option<Boolean> EMIT_KEYED_OVERWRITES =
      Option.of(
          "streaming-read-overwrite",
          OptionType.BOOLEAN,
          "false",
          "Gives the rows that such a commit changed in a key table.");
  public static final Option<Boolean> EMIT_APPEND_OVERWRITES =
      Option.of(
          "streaming-read-append-overwrite",
          OptionType.BOOLEAN,
          "false",
          "Gives the new rows of such a commit to an append table.");
  public static final Option<Boolean> WITH_KINDS =
      Option.of(
          "read.changelog", OptionType.BOOLEAN, "false", "Has load() give the table's $audit_log.");
  public static final Option<String> CONSUMER =
      Option.optional(
          "consumer-id",
          OptionType.TEXT,
          "A name under which the table keeps the stream's position, and what lies ahead of it.");
  public static final Option<Boolean> IGNORE_CONSUMER =
      Option.of(
          "consumer.ignore-progress",
          OptionType.BOOLEAN,
          "false",
          "Begins a new stream by its scan mode, not where its consumer stands.");

  private static final Option<Mode> MODE =
      Option.of("scan.mode", OptionType.oneOf(Mode.class), "default", "Where a stream begins.")
          .formerly("log.scan");

  private StreamOptions() {}

  /** Batch reads know further modes, so this one is parsed only for streams. */
  public static Mode mode(Options options) {
    return options.get(MODE);
  }

  /** The keys that say where a stream begins. */
  public static boolean isOfStart(String key) {
    String normal = OptionType.normalize(key);
    return normal.equals(MODE.key())
        || MODE.oldKeys().contains(normal)
        || TimeTravelOptions.ALL.stream()
            .anyMatch(
                option -> option.key().equals(normal) && !option.equals(TimeTravelOptions.BRANCH));
  }

  /** Where a stream begins. */
  public enum Mode {
    DEFAULT,
    FULL,
    LATEST_FULL,
    LATEST,
    FROM_SNAPSHOT,
    FROM_SNAPSHOT_FULL,
    FROM_TIMESTAMP,
    COMPACTED_FULL
  }
}
