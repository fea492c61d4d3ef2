package io.millrace.core.options;

import static io.millrace.core.options.Scope.CATALOG;

import java.time.Duration;
import java.util.Optional;

/** How a table is copied to its remote tier. */
public final class TierOptions {
  public static final Option<String> REMOTE_DIRECTORY =
      Option.optional(
              "remote.data.dir",
              OptionType.TEXT,
              "The remote tier. On a table, its own directory; on a catalog, a root that gets"
                  + " '<database>.db/<table>' for each table.")
          .alsoIn(CATALOG);

  public static final Option<Duration> INTERVAL =
      Option.of(
              "remote.log.task-interval-duration",
              OptionType.DURATION,
              "1 min",
              "How often a writing application copies, evicts and deletes; 0 turns that off.")
          .alsoIn(CATALOG);

  public static final Option<Integer> HOT_SEGMENTS =
      Option.of(
              "table.log.tiered.local-segments",
              OptionType.atLeast(1),
              "2",
              "Each bucket keeps at most this many times 'log.segment.file-size' of its newest"
                  + " log files hot.")
          .alsoIn(CATALOG);

  public static final Option<Integer> TABLE_THREADS =
      Option.of(
              "remote.log-manager.thread-pool-size",
              OptionType.atLeast(1),
              "4",
              "How many tables are tiered at once.")
          .alsoIn(CATALOG);

  public static final Option<Integer> LOG_TRANSFER_THREADS =
      Option.of(
              "remote.log.data-transfer-thread-num",
              OptionType.atLeast(1),
              "4",
              "How many log files a pass uploads at once, and how many requests go at once to"
                  + " each open remote file.")
          .alsoIn(CATALOG);

  public static final Option<Long> INDEX_CACHE_SIZE =
      Option.of(
              "remote.log.index-file-cache-size",
              OptionType.SIZE,
              "1 gb",
              "Each process's cache of remote log files' indexes. It is in memory, and takes at"
                  + " most 2% of the heap.")
          .alsoIn(CATALOG);

  public static final Option<Duration> RECOVERY_INTERVAL =
      Option.of(
              "kv.snapshot.interval",
              OptionType.DURATION,
              "10 min",
              "How often a key table's whole state is verified in the remote tier and pinned as a"
                  + " recovery point.")
          .alsoIn(CATALOG);

  public static final Option<Integer> RECOVERY_POINTS =
      Option.of(
              "kv.snapshot.num-retained",
              OptionType.atLeast(1),
              "1",
              "How many recovery points are kept.")
          .alsoIn(CATALOG);

  public static final Option<Integer> RECOVERY_THREADS =
      Option.of(
              "kv.snapshot.scheduler-thread-num",
              OptionType.atLeast(1),
              "1",
              "How many recovery points are made at once.")
          .alsoIn(CATALOG);

  public static final Option<Integer> STATE_TRANSFER_THREADS =
      Option.of(
              "kv.snapshot.transfer-thread-num",
              OptionType.atLeast(1),
              "4",
              "How many files of a key table's state are copied or verified at once.")
          .alsoIn(CATALOG);

  private TierOptions() {}

  /** The remote directory as it was typed. A blank one is none. */
  public static Optional<String> remoteDirectory(Options options) {
    return options.text(REMOTE_DIRECTORY.key()).map(String::strip).filter(text -> !text.isEmpty());
  }
}
