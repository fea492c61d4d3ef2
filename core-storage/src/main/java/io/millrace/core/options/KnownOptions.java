package io.millrace.core.options;

import java.util.List;
import java.util.Optional;

/** Every option that Millrace acts on. */
public final class KnownOptions {
  public static final List<Option<?>> ALL =
      List.of(
          AvroOptions.COMPRESSION,
          CommitOptions.MAX_RETRIES,
          CommitOptions.TIMEOUT,
          CommitOptions.MIN_RETRY_WAIT,
          CommitOptions.MAX_RETRY_WAIT,
          CommitOptions.MANIFEST_MERGE_MIN_COUNT,
          CompactionOptions.TRIGGER,
          CompactionOptions.LEVELS,
          DeletionVectorOptions.ENABLED,
          DeletionVectorOptions.BESIDE_DATA,
          FileIndexOptions.READ_ENABLED,
          FileIndexOptions.IN_MANIFEST_THRESHOLD,
          FileIndexOptions.BLOOM_FILTER_COLUMNS,
          FileIndexOptions.BLOOM_FILTER_ITEMS,
          FileIndexOptions.BLOOM_FILTER_FPP,
          FileIndexOptions.BITMAP_COLUMNS,
          FileIndexOptions.BITMAP_VERSION,
          FileIndexOptions.BITMAP_BLOCK_SIZE,
          FileIndexOptions.RANGE_BITMAP_COLUMNS,
          FileIndexOptions.RANGE_BITMAP_CHUNK_SIZE,
          FileOptions.FORMAT,
          FileOptions.COMPRESSION,
          FileOptions.ZSTD_LEVEL,
          FileOptions.BLOCK_SIZE,
          FileOptions.TARGET_FILE_SIZE,
          FileOptions.FORMAT_PER_LEVEL,
          FileOptions.COMPRESSION_PER_LEVEL,
          FileOptions.SUFFIX_INCLUDES_COMPRESSION,
          IncrementalOptions.BETWEEN,
          IncrementalOptions.BETWEEN_TIMES,
          IncrementalOptions.MODE,
          IncrementalOptions.TAGS_AS_SNAPSHOTS,
          LayoutOptions.PRIMARY_KEY,
          LayoutOptions.PARTITION,
          LayoutOptions.BUCKET,
          LayoutOptions.BUCKET_KEY,
          LayoutOptions.BUCKET_FUNCTION,
          LayoutOptions.DEFAULT_PARTITION_NAME,
          LayoutOptions.LEGACY_PARTITION_NAMES,
          LayoutOptions.DATA_DIRECTORY,
          ManifestOptions.TARGET_FILE_SIZE,
          ManifestOptions.COMPRESSION,
          ManifestOptions.CACHE,
          MergeOptions.ENGINE,
          MergeOptions.SEQUENCE_FIELD,
          MergeOptions.SEQUENCE_ORDER,
          MergeOptions.ROW_KIND_FIELD,
          MergeOptions.IGNORE_DELETE,
          MergeOptions.IGNORE_UPDATE_BEFORE,
          MergeOptions.PARTIAL_UPDATE_REMOVES,
          MergeOptions.REMOVING_SEQUENCE_GROUPS,
          MergeOptions.AGGREGATION_REMOVES,
          MergeOptions.DEFAULT_FUNCTION,
          MergeOptions.FORCE_LOOKUP,
          MergeOptions.CHANGELOG_PRODUCER,
          MergeOptions.FUNCTION,
          MergeOptions.SEQUENCE_GROUP,
          MergeOptions.IGNORE_RETRACT,
          MergeOptions.DISTINCT,
          MergeOptions.DELIMITER,
          MergeOptions.NESTED_KEY,
          MergeOptions.COUNT_LIMIT,
          OrcOptions.COMPRESSION,
          OrcOptions.LEGACY_INSTANTS,
          ParquetOptions.COMPRESSION,
          ParquetOptions.BLOCK_SIZE,
          ParquetOptions.PAGE_SIZE,
          ParquetOptions.PAGE_ROW_LIMIT,
          ParquetOptions.DICTIONARY_PAGE_SIZE,
          ParquetOptions.ENABLE_DICTIONARY,
          ParquetOptions.ENABLE_DELTA,
          ReadOptions.BATCH_SIZE,
          ReadOptions.MAX_OPEN_RUNS,
          SplitOptions.TARGET_SIZE,
          SplitOptions.BY_BUCKET,
          SplitOptions.OPEN_FILE_COST,
          SplitOptions.DEDICATED_GENERATION,
          StatsOptions.MODE,
          StatsOptions.MODE_PER_LEVEL,
          StatsOptions.COLUMN_MODE,
          StatsOptions.KEEP_FIRST_COLUMNS,
          StatsOptions.DENSE_STORE,
          TimeTravelOptions.SNAPSHOT_ID,
          TimeTravelOptions.VERSION,
          TimeTravelOptions.TAG_NAME,
          TimeTravelOptions.WATERMARK,
          TimeTravelOptions.BRANCH,
          TimeTravelOptions.TIMESTAMP_MILLIS,
          TimeTravelOptions.TIMESTAMP,
          WriteOptions.BUFFER_SIZE,
          WriteOptions.DATA_FILE_PREFIX);

  private KnownOptions() {}

  /** The option with this present or earlier key, in any letter case. */
  public static Optional<Option<?>> find(String key) {
    String normal = OptionType.normalize(key);
    return ALL.stream().filter(option -> hasKey(option, normal)).findFirst();
  }

  /** Whether a key names a known option only once its case or spaces are mended. */
  public static boolean isMisspelled(String key) {
    return find(key).filter(option -> !hasKey(option, key)).isPresent();
  }

  private static boolean hasKey(Option<?> option, String key) {
    return option.key().equals(key) || option.oldKeys().contains(key);
  }
}
