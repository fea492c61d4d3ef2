package io.millrace.core.options;

import java.util.List;

/** Which partition directory and bucket a row belongs to. */
public final class LayoutOptions {
  public static final Option<List<String>> PRIMARY_KEY =
      Option.optional("primary-key", OptionType.NAMES, "The key columns. Set at creation only.");

  public static final Option<List<String>> PARTITION =
      Option.optional(
          "partition", OptionType.NAMES, "The partition columns, as in PARTITIONED BY.");

  public static final Option<Integer> BUCKET =
      Option.of(
          "bucket",
          OptionType.atLeast(-2),
          "-1",
          "The number of buckets in each partition; -1 for no fixed number.");

  public static final Option<List<String>> BUCKET_KEY =
      Option.optional(
          "bucket-key",
          OptionType.NAMES,
          "The columns that are hashed to a bucket; the primary key if unset.");

  private LayoutOptions() {}
}
