package io.millrace.core.log;

import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.CompactionOptions;
import io.millrace.core.options.FileOptions;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.LogOptions;
import io.millrace.core.options.LogOptions.Format;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.schema.SchemaRules;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What makes a table a log, and keeps it one. That is stored in options which Paimon knows, so that
 * it fails on log files and does not write files of its own among them.
 */
final class LogRules {
  private static final String CONVERT =
      "Being a log is fixed at creation: copy the rows with CREATE TABLE ... TBLPROPERTIES"
          + " ('table.log.format' = 'arrow') AS SELECT";

  /** Any of these makes a new table a log. */
  private static final List<Option<?>> FOUNDING =
      List.of(
          LogOptions.FORMAT,
          LogOptions.COMPRESSION,
          LogOptions.ZSTD_LEVEL,
          LogOptions.STATISTICS_COLUMNS);

  private static final List<Option<?>> OF_SEGMENTS =
      List.of(LogOptions.SEGMENT_SIZE, LogOptions.TTL);
  private static final List<Option<String>> FILE_FORMATS =
      List.of(FileOptions.FORMAT, ChangelogOptions.FILE_FORMAT);

  private LogRules() {}

  /**
   * Adds to the options of a new table, as {@link StoredOptions} spells them, what a log stores.
   */
  static void settle(Map<String, String> options, SchemaRules rules) {
    Options given = new Options(options);
    boolean hasKey = !given.find(LayoutOptions.PRIMARY_KEY).orElse(List.of()).isEmpty();
    Option<String> ofFiles = formatOption(hasKey);
    Optional<String> named = given.find(ofFiles).filter(LogOptions::isLogFormat);
    if (named.isEmpty() && FOUNDING.stream().allMatch(option -> given.find(option).isEmpty())) {
      OF_SEGMENTS.forEach(
          option ->
              rules.require(
                  given.find(option).isEmpty(),
                  "'%s' is an option of logs. Set '%s' = 'arrow' too, or remove it"
                      .formatted(option.key(), LogOptions.FORMAT.key())));
      return;
    }
    options.putIfAbsent(LogOptions.FORMAT.key(), named.orElse(spelled(Format.ARROW)));
    String format = spelled(new Options(options).get(LogOptions.FORMAT));
    options.putIfAbsent(ofFiles.key(), format);
    rules.require(
        format.equals(options.get(ofFiles.key())),
        "its options make it a log in the format '%s', but '%s' is '%s'. Remove one or the other"
            .formatted(format, ofFiles.key(), options.get(ofFiles.key())));
    if (hasKey) {
      // Lookup does not go with periodic full compactions.
      boolean compactsFully = given.text(CompactionOptions.DELTA_COMMITS.key()).isPresent();
      rules.require(
          !compactsFully || given.find(MergeOptions.CHANGELOG_PRODUCER).isPresent(),
          "a log's producer is lookup unless one is named, and 'full-compaction.delta-commits' does"
              + " not go with that. Remove it, or set 'changelog-producer'");
      options.putIfAbsent(MergeOptions.CHANGELOG_PRODUCER.key(), "lookup");
      LogLifetime.settle(Options.EMPTY, options, rules);
    }
  }

  /** Refuses a first or later schema whose log options do not fit its shape, or each other. */
  static void check(TableSchema schema, SchemaRules rules) {
    Options options = schema.options();
    rules.require(
        !schema.hasPrimaryKey()
            || Stream.concat(
                    Stream.of(options.get(FileOptions.FORMAT)),
                    options.get(FileOptions.FORMAT_PER_LEVEL).values().stream())
                .noneMatch(LogOptions::isLogFormat),
        "the rows of a table with a primary key cannot be in log files, only its changelog can."
            + " Use parquet, orc or avro for its data files; 'table.log.format' in CREATE TABLE"
            + " gives it a log");
    if (LogOptions.hasLoggedChangelog(options)) {
      rules.require(
          schema.hasPrimaryKey(),
          "only a table with a primary key has changelog files. Set 'primary-key', or use"
              + " 'table.log.format' in place of 'changelog-file.format'");
      rules.require(
          options.get(MergeOptions.CHANGELOG_PRODUCER) != MergeOptions.ChangelogProducer.NONE,
          "its log is its changelog, which needs a producer. Set 'changelog-producer' to lookup,"
              + " input or full-compaction");
    }
    rules.require(
        !formatOf(schema).equals(Optional.of(spelled(Format.INDEXED)))
            || options.find(LogOptions.STATISTICS_COLUMNS).orElse(List.of()).isEmpty(),
        "the indexed format stores rows, not record batches, so it has nothing to skip by"
            + " statistics. Remove 'table.statistics.columns', or use a table in the format arrow");
  }

  /** Refuses an ALTER or a write that gives an ordinary table an option which only logs have. */
  static void requireSettable(TableSchema schema, String key, String value, SchemaRules rules) {
    Option<?> option = KnownOptions.find(key).orElse(null);
    if (option == null || LogOptions.hasLogFiles(schema.options())) {
      return;
    }
    boolean isOfLogs =
        FOUNDING.contains(option)
            || OF_SEGMENTS.contains(option)
            || (FILE_FORMATS.contains(option) && LogOptions.isLogFormat(value.strip()));
    // The table may be from before logs, when this was a property like any other.
    rules.require(
        !isOfLogs || schema.options().text(option.key()).filter(value::equals).isPresent(),
        "'%s' = '%s' is for logs, and the table is not one. %s"
            .formatted(option.key(), value, CONVERT));
  }

  /** Refuses an ALTER, or a write's options, that would change the format of a log. */
  static void requireKept(TableSchema before, TableSchema after, SchemaRules rules) {
    if (LogOptions.hasLogFiles(before.options())) {
      for (Option<?> option : List.of(LogOptions.FORMAT, formatOption(before.hasPrimaryKey()))) {
        rules.require(
            before.options().find(option).equals(after.options().find(option)),
            ("'%s' of a log is fixed at creation. Leave it as it is, or copy the rows to a new"
                    + " table with CREATE TABLE ... AS SELECT")
                .formatted(option.key()));
      }
    }
  }

  /** What a table is, in words, as far as its log goes. */
  static String kindOf(TableSchema schema) {
    return formatOf(schema)
        .map(
            format ->
                (schema.hasPrimaryKey() ? "a key table with an %s log" : "an %s log")
                    .formatted(format))
        .orElse("an ordinary table");
  }

  private static Optional<String> formatOf(TableSchema schema) {
    return schema
        .options()
        .find(formatOption(schema.hasPrimaryKey()))
        .filter(LogOptions::isLogFormat);
  }

  private static Option<String> formatOption(boolean hasKey) {
    return hasKey ? ChangelogOptions.FILE_FORMAT : FileOptions.FORMAT;
  }

  private static String spelled(Format format) {
    return format.name().toLowerCase(Locale.ROOT);
  }
}
