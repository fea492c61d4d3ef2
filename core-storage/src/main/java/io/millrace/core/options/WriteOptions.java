package io.millrace.core.options;

/** How rows are buffered on their way into data files. */
public final class WriteOptions {
  public static final Option<Long> BUFFER_SIZE =
      Option.of(
          "write-buffer-size",
          OptionType.SIZE,
          "256 mb",
          "The most that one task buffers before it spills. All tasks of a JVM together keep to a"
              + " quarter of its heap.");

  public static final Option<String> DATA_FILE_PREFIX =
      Option.of("data-file.prefix", OptionType.TEXT, "data-", "How data file names begin.");

  public static final Option<Boolean> WRITE_ONLY =
      Option.of(
              "write-only",
              OptionType.BOOLEAN,
              "false",
              "Leaves compaction and expiry to procedures, instead of doing them after each write.")
          .formerly("write.compaction-skip");

  public static final Option<Boolean> OVERWRITE_UPGRADE =
      Option.of(
          "overwrite-upgrade",
          OptionType.BOOLEAN,
          "true",
          "Records an overwrite's files at the top level. Tables with lookup or a changelog always do.");

  private WriteOptions() {}
}
