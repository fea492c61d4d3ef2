package io.millrace.core.options;

/** How data files are written. */
public final class FileOptions {
  public static final Option<String> FORMAT =
      Option.of("file.format", OptionType.WORD, "parquet", "The format of new data files.");

  public static final Option<String> COMPRESSION =
      Option.of("file.compression", OptionType.WORD, "zstd", "The codec of new data files.");

  public static final Option<Integer> ZSTD_LEVEL =
      Option.of("file.compression.zstd-level", OptionType.between(-7, 22), "1", "The zstd level.");

  public static final Option<Long> BLOCK_SIZE =
      Option.optional(
          "file.block-size", OptionType.SIZE, "The size of a Parquet row group; 128 mb if unset.");

  public static final Option<Long> TARGET_FILE_SIZE =
      Option.optional(
          "target-file-size",
          OptionType.SIZE,
          "The size at which a new file is begun; if unset, 128 mb with a primary key and 256 mb"
              + " without.");

  private FileOptions() {}
}
