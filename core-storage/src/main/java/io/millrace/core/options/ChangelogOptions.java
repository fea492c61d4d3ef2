package io.millrace.core.options;

import java.util.List;

/** How changelogs are produced. */
public final class ChangelogOptions {
  public static final Option<String> FILE_PREFIX =
      Option.of(
          "changelog-file.prefix",
          OptionType.FILE_PREFIX,
          "changelog-",
          "How the names of changelog files begin.");

  public static final Option<String> FILE_FORMAT =
      Option.optional(
          "changelog-file.format",
          OptionType.word("parquet", "orc", "avro", "arrow", "indexed"),
          "The format of changelog files; if unset, that of level-0 data files. At"
              + " creation, the last two make the changelog a log.");

  public static final Option<String> FILE_COMPRESSION =
      Option.optional(
          "changelog-file.compression",
          OptionType.CODEC,
          "The codec of changelog files; if unset, that of level-0 data files.");

  public static final Option<Boolean> SKIPS_UNCHANGED =
      Option.of(
          "changelog-producer.row-deduplicate",
          OptionType.BOOLEAN,
          "false",
          "Whether an update that changes no value is left out of the changelog.");

  public static final Option<List<String>> UNCOMPARED_FIELDS =
      Option.optional(
          "changelog-producer.row-deduplicate-ignore-fields",
          OptionType.NAMES,
          "Columns whose changes alone do not put an update in the changelog.");

  public static final Option<Boolean> IGNORE_UPDATE_BEFORE =
      Option.of(
          "changelog-producer.ignore-update-before",
          OptionType.BOOLEAN,
          "false",
          "Whether the producers lookup and full-compaction leave out -U records.");

  public static final Option<Boolean> IGNORE_DELETE =
      Option.of(
          "changelog-producer.ignore-delete",
          OptionType.BOOLEAN,
          "false",
          "Whether they leave out -D records.");

  public static final Option<Boolean> DELETES_BY_ROW =
      Option.of(
          "delete.force-produce-changelog",
          OptionType.BOOLEAN,
          "false",
          "Has a DELETE of whole partitions go row by row, so that readers of changes see it. With a"
              + " producer, it always does.");

  private ChangelogOptions() {}

  /** Whether compactions write the changelog. */
  public static boolean isByCompaction(Options options) {
    MergeOptions.ChangelogProducer producer = options.get(MergeOptions.CHANGELOG_PRODUCER);
    return producer == MergeOptions.ChangelogProducer.LOOKUP
        || producer == MergeOptions.ChangelogProducer.FULL_COMPACTION;
  }

  /** Where compaction writes the changelog, records below this level are not in it yet. */
  public static int lowestAnnouncedLevel(Options options) {
    return switch (options.get(MergeOptions.CHANGELOG_PRODUCER)) {
      case NONE, INPUT -> 0;
      case LOOKUP -> 1;
      case FULL_COMPACTION -> CompactionOptions.topLevel(options);
    };
  }

  /** Whether streams follow the data files that commits add, for want of changelog files. */
  public static boolean streamsDataFiles(Options options) {
    return options
        .text(MergeOptions.CHANGELOG_PRODUCER.key())
        .map(OptionType::normalize)
        .orElse("none")
        .equals("none");
  }
}
