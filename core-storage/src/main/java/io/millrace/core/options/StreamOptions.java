package io.millrace.core.options;

import static io.millrace.core.options.Scope.READ;
import static io.millrace.core.options.Scope.SESSION;

import java.time.Duration;

/** Where a stream begins, how much each of its batches takes, and what it does with overwrites. */
public final class StreamOptions {
  public static final Option<String> MODE =
      Option.of(
              "scan.mode",
              OptionType.word(
                  "default",
                  "latest-full",
                  "latest",
                  "from-snapshot",
                  "from-snapshot-full",
                  "from-timestamp",
                  "compacted-full"),
              "default",
              "Where a stream without a checkpoint begins. By default at the snapshot or time that"
                  + " is set, or else with the whole table.")
          .formerly("log.scan")
          .alsoIn(READ, SESSION);

  public static final Option<Integer> MAX_FILES =
      Option.optional(
              "read.stream.maxFilesPerTrigger",
              OptionType.atLeast(1),
              "The most files in a micro-batch. A batch has at least one, or in the first read"
                  + " one set with overlapping keys.")
          .alsoIn(READ, SESSION);

  public static final Option<Long> MAX_BYTES =
      Option.optional(
              "read.stream.maxBytesPerTrigger",
              OptionType.SIZE,
              "The most bytes of files in a micro-batch.")
          .alsoIn(READ, SESSION);

  public static final Option<Integer> MAX_ROWS =
      Option.optional(
              "read.stream.maxRowsPerTrigger",
              OptionType.atLeast(1),
              "The most stored records in a micro-batch, before any filter.")
          .alsoIn(READ, SESSION);

  public static final Option<Integer> MIN_ROWS =
      Option.optional(
              "read.stream.minRowsPerTrigger",
              OptionType.atLeast(1),
              "Holds a micro-batch back while it has fewer records. It needs the next option.")
          .alsoIn(READ, SESSION);

  public static final Option<Duration> MAX_DELAY =
      Option.optional(
              "read.stream.maxTriggerDelayMs",
              OptionType.DURATION,
              "The longest that a micro-batch is held back.")
          .alsoIn(READ, SESSION);

  public static final Option<Boolean> SKIP_DELETES =
      Option.of(
              "read.stream.skipDeletes",
              OptionType.BOOLEAN,
              "false",
              "Has a plain stream go on past deleted rows, with the new and changed ones.")
          .alsoIn(READ, SESSION);

  public static final Option<Boolean> SKIP_OVERWRITES =
      Option.of(
              "read.stream.skipOverwrites",
              OptionType.BOOLEAN,
              "false",
              "Passes over commits that overwrite or delete rows without a changelog.")
          .alsoIn(READ, SESSION);

  public static final Option<Boolean> EMIT_KEYED_OVERWRITES =
      Option.of(
              "streaming-read-overwrite",
              OptionType.BOOLEAN,
              "false",
              "Has a plain stream of a key table go on past the rows that an overwrite deleted.")
          .alsoIn(READ, SESSION);

  public static final Option<Boolean> EMIT_APPEND_OVERWRITES =
      Option.of(
              "streaming-read-append-overwrite",
              OptionType.BOOLEAN,
              "false",
              "Gives the new rows of an overwrite of an append table.")
          .alsoIn(READ, SESSION);

  public static final Option<Boolean> WITH_KINDS =
      Option.of(
              "read.changelog",
              OptionType.BOOLEAN,
              "false",
              "Reads the table's '$audit_log', which shows each row's kind.")
          .onlyIn(READ);

  public static final Option<Duration> HOLD_TIME =
      Option.optional(
              "read.stream.hold-time",
              OptionType.RETENTION,
              "How long after it last ran a stream without a consumer keeps its place. By default 7 d, 1 h with a temporary checkpoint, and not at all in an append log.")
          .alsoIn(READ, SESSION);

  /** Not for a whole application, whose streams of one table would share a position. */
  public static final Option<String> CONSUMER =
      Option.optional(
              "consumer-id",
              OptionType.TEXT,
              "A name under which the table keeps the stream's position, so that expiry does"
                  + " not overtake it.")
          .alsoIn(READ);

  public static final Option<Boolean> IGNORE_CONSUMER =
      Option.optional(
              "consumer.ignore-progress",
              OptionType.BOOLEAN,
              "Begins a new stream by its scan mode, not where its consumer stands. By default it does if the query names a start other than 'latest'.")
          .alsoIn(READ, SESSION);

  private StreamOptions() {}

  /** Batch reads know other modes, so only a stream parses the word. */
  public static Mode mode(Options options) {
    return Option.optional(MODE.key(), OptionType.oneOf(Mode.class), MODE.description())
        .parse(options.get(MODE));
  }

  /** The keys that say where a stream begins. */
  public static boolean isOfStart(String key) {
    return MODE.hasKey(key)
        || TimeTravelOptions.OF_VERSIONS.stream().anyMatch(option -> option.hasKey(key));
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
