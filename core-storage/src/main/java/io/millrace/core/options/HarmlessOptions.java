package io.millrace.core.options;

import static io.millrace.core.options.OptionType.BOOLEAN;
import static io.millrace.core.options.OptionType.DURATION;
import static io.millrace.core.options.OptionType.FRACTION;
import static io.millrace.core.options.OptionType.SIZE;
import static io.millrace.core.options.OptionType.atLeast;
import static io.millrace.core.options.OptionType.choice;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The options of Paimon's on which no row, no file that is kept and no outcome of a statement
 * depends. Each has the reason as its description, and a type, since Paimon will parse it.
 */
public final class HarmlessOptions {
  private static final OptionType<Integer> COUNT = atLeast(1);
  private static final OptionType<String> SPILL_CODEC = choice("zstd", "lz4", "lzo", "none");
  private static final OptionType<Double> SHARE =
      FRACTION.settableIf(
          "a number between 0 and 1", text -> FRACTION.parser().apply(text) % 1 != 0);
  private static final OptionType<Long> PAGE =
      SIZE.settableIf(
          "a power of two from '1 kb' to '16 mb'",
          text -> {
            long bytes = SIZE.parser().apply(text);
            return Long.bitCount(bytes) == 1 && bytes >= 1 << 10 && bytes <= 1 << 24;
          });

  public static final List<Option<?>> ALL =
      Stream.of(
              because(
                  "They tune the buffers and the local spill files of Paimon's writer.",
                  keys(PAGE, "page-size"),
                  keys(
                      SIZE,
                      "sort-spill-buffer-size write-buffer-spill.max-disk-size"
                          + " local-merge-buffer-size write.batch-memory"),
                  keys(BOOLEAN, "write-buffer-spillable write-buffer-for-append async-file-write"),
                  keys(COUNT, "write-max-writers-to-spill write.batch-size orc.write.batch-size"),
                  keys(atLeast(2), "local-sort.max-num-file-handles"),
                  keys(SPILL_CODEC, "spill-compression"),
                  keys(OptionType.between(1, 22), "spill-compression.zstd-level")),
              because(
                  "They tune the local caches of Paimon's lookups.",
                  keys(PAGE, "cache-page-size"),
                  keys(
                      SIZE,
                      "lookup.cache-max-disk-size lookup.cache-max-memory-size"
                          + " lookup.merge-buffer-size local-kv-db.block-size"),
                  keys(COUNT, "lookup.cache-rows lookup.merge-records-threshold"),
                  keys(
                      SHARE,
                      "lookup.hash-load-factor lookup.cache.high-priority-pool-ratio"
                          + " lookup.cache.bloom.filter.fpp"),
                  keys(BOOLEAN, "lookup.cache.bloom.filter.enabled"),
                  keys(DURATION, "lookup.cache-file-retention"),
                  keys(SPILL_CODEC, "lookup.cache-spill-compression")),
              because(
                  "They divide Paimon's work among threads, tasks or steps.",
                  keys(
                      COUNT,
                      "scan.manifest.parallelism file-operation.thread-num delete-file.thread-num"
                          + " dynamic-bucket.assigner-parallelism compaction.file-num-limit"
                          + " partition.expiration-batch-size"
                          + " sort-compaction.local-sample.magnification"),
                  keys(SIZE, "file-reader-async-threshold"),
                  keys(choice("sync", "async"), "snapshot.expire.execution-mode"),
                  keys(choice("size", "quantity"), "sort-compaction.range-strategy"),
                  keys(
                      BOOLEAN,
                      "scan.preserve-data-grouping source.split.target-size-with-column-pruning")),
              because(
                  "They choose between ways in which Paimon reaches one result.",
                  keys(choice("min-heap", "loser-tree"), "sort-engine"),
                  keys(choice("scan", "snapshot"), "write.sequence-number-init-mode"),
                  keys(
                      BOOLEAN,
                      "manifest.merge-optimize.enabled write.use-v2-write"
                          + " requiredSparkConfsCheck.enabled")),
              because(
                  "Only Flink's jobs read them.",
                  keys(
                      DURATION,
                      "continuous.discovery-interval lookup.continuous.discovery-interval"),
                  keys(COUNT, "scan.max-splits-per-task"),
                  keys(choice("earliest", "latest"), "continuous-compaction.initial-scan-mode"),
                  keys(choice("exactly-once", "at-least-once"), "consumer.mode")),
              because(
                  "They say whether a writer may leave its compaction unfinished. Millrace's always"
                      + " finishes it.",
                  keys(BOOLEAN, "commit.force-compact lookup-wait changelog-producer.lookup-wait")),
              because(
                  "They let a writer give up the order of a bucket, or the statistics of removed"
                      + " files. Millrace keeps both.",
                  keys(BOOLEAN, "bucket-append-ordered manifest.delete-file-drop-stats")),
              because(
                  "They allow changes of a column that stored values may not survive. Millrace"
                      + " refuses such an ALTER TABLE in any case.",
                  keys(
                      BOOLEAN,
                      "alter-column-null-to-not-null.disabled disable-explicit-type-casting")))
          .flatMap(List::stream)
          .toList();

  private HarmlessOptions() {}

  /** The option with this key, in any letter case. */
  public static Optional<Option<?>> find(String key) {
    return ALL.stream().filter(option -> option.hasKey(key)).findFirst();
  }

  private static List<Option<?>> because(String reason, Typed... typed) {
    return Stream.of(typed)
        .flatMap(
            each ->
                each.keys().plain().<Option<?>>map(k -> Option.optional(k, each.type(), reason)))
        .toList();
  }

  private static Typed keys(OptionType<?> type, String separatedBySpaces) {
    return new Typed(type, Keys.of(separatedBySpaces));
  }

  private record Typed(OptionType<?> type, Keys keys) {}
}
