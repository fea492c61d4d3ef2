package io.millrace.core.options;

/** The shape of a key table's levels. */
public final class CompactionOptions {
  public static final Option<Integer> TRIGGER =
      Option.of(
          "num-sorted-run.compaction-trigger",
          OptionType.atLeast(1),
          "5",
          "The number of sorted runs from which the default number of levels follows.");

  public static final Option<Integer> LEVELS =
      Option.optional(
          "num-levels",
          OptionType.atLeast(2),
          "The number of levels; one more than the compaction trigger if unset.");

  private CompactionOptions() {}

  /** The level that a full compaction writes to. */
  public static int topLevel(Options options) {
    return options.find(LEVELS).map(levels -> levels - 1).orElseGet(() -> options.get(TRIGGER));
  }
}
