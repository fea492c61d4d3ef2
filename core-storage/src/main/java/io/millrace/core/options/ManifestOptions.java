package io.millrace.core.options;

import static io.millrace.core.options.Scope.READ;
import static io.millrace.core.options.Scope.SESSION;

/** How manifests are written and read. */
public final class ManifestOptions {
  public static final Option<Long> TARGET_FILE_SIZE =
      Option.of(
          "manifest.target-file-size",
          OptionType.SIZE,
          "8 mb",
          "The size at which a new manifest is begun.");

  public static final Option<Integer> MERGE_MIN_COUNT =
      Option.of(
          "manifest.merge-min-count",
          OptionType.atLeast(1),
          "30",
          "The number of small manifests at which a commit merges them.");

  public static final Option<Long> FULL_MERGE_SIZE =
      Option.of(
          "manifest.full-compaction-threshold-size",
          OptionType.SIZE,
          "16 mb",
          "The size of the small manifests and those with removals at which a commit rewrites them"
              + " all.");

  public static final Option<String> COMPRESSION =
      Option.of(
          "manifest.compression",
          OptionType.word("zstd", "snappy", "deflate", "bzip2", "xz", "none")
              .printedBy(codec -> codec.equals("zstd") ? codec : AvroOptions.avroName(codec)),
          "zstd",
          "The codec of new manifests.");

  public static final Option<Boolean> CACHE =
      Option.of(
              "manifest.cache.enabled",
              OptionType.BOOLEAN,
              "true",
              "Whether manifests stay in memory. All tables share a tenth of the driver's heap.")
          .alsoIn(READ, SESSION);

  private ManifestOptions() {}
}
