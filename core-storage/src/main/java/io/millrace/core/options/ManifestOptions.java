package io.millrace.core.options;

/** How manifests are written and read. */
public final class ManifestOptions {
  public static final Option<Long> TARGET_FILE_SIZE =
      Option.of(
          "manifest.target-file-size",
          OptionType.SIZE,
          "8 mb",
          "The size at which a new manifest is begun.");

  public static final Option<Long> FULL_MERGE_SIZE =
      Option.of(
          "manifest.full-compaction-threshold-size",
          OptionType.SIZE,
          "16 mb",
          "The size of the small manifests and those with removals at which a commit rewrites them all.");
  public static final Option<String> COMPRESSION =
      Option.of(
          "manifest.compression",
          OptionType.WORD,
          "zstd",
          "The codec of new manifests: zstd, snappy, deflate, bzip2, xz or none.");

  public static final Option<Boolean> CACHE =
      Option.of(
          "manifest.cache.enabled",
          OptionType.BOOLEAN,
          "true",
          "Whether manifests stay in memory. All tables share an eighth of the driver's heap.");

  private ManifestOptions() {}
}
