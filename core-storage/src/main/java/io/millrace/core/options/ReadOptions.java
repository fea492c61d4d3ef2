package io.millrace.core.options;

import static io.millrace.core.options.Scope.READ;
import static io.millrace.core.options.Scope.SESSION;
import static io.millrace.core.options.Scope.WRITE;

/** How a planned scan is read. */
public final class ReadOptions {
  public static final Option<Integer> BATCH_SIZE =
      Option.of(
              "read.batch-size",
              OptionType.between(1, 1 << 16),
              "4096",
              "The most rows in a column batch. Large rows come in smaller batches, of about 8 MB.")
          .alsoIn(READ, WRITE, SESSION);

  public static final Option<Integer> MAX_OPEN_RUNS =
      Option.of(
              "sort-spill-threshold",
              OptionType.atLeast(2),
              "128",
              "The most sorted runs merged at once. More are merged in rounds, through local"
                  + " disk. A task opens fewer, down to 16, if it is short of memory.")
          .alsoIn(READ, WRITE, SESSION);

  public static final Option<Boolean> SHOWS_SEQUENCE_NUMBERS =
      Option.of(
          "table-read.sequence-number.enabled",
          OptionType.BOOLEAN,
          "false",
          "Whether a key table's '$audit_log' has the column '_SEQUENCE_NUMBER'.");

  public static final Option<Boolean> PRUNE_MERGE_TARGET =
      Option.of(
              "merge-into.prune-target",
              OptionType.BOOLEAN,
              "true",
              "Has MERGE compute its source first, and read only the part of the table near the"
                  + " source's keys.")
          .alsoIn(READ, SESSION);

  private ReadOptions() {}
}
