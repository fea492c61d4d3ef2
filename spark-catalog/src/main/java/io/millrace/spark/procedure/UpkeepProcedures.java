package io.millrace.spark.procedure;

import static io.millrace.spark.procedure.Procedure.optional;
import static org.apache.spark.sql.types.DataTypes.BooleanType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import io.millrace.core.api.Table;
import io.millrace.core.maintenance.Expiry;
import io.millrace.core.maintenance.IndexRewrite;
import io.millrace.core.maintenance.PartitionExpiry;
import io.millrace.core.maintenance.expire.Orphans;
import io.millrace.core.metadata.ManifestEntry;
import io.millrace.core.options.ExpiryOptions;
import io.millrace.core.options.OptionType;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.spark.source.SparkTaskRunner;
import io.millrace.spark.table.LocalRows;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The procedures that clear away old files, and the one that indexes them. */
final class UpkeepProcedures {
  private static final String OLDER_THAN = "older_than";
  private static final Duration ORPHAN_AGE = Duration.ofDays(1);

  static final List<Procedure> ALL =
      List.of(
          Procedure.of(
              "expire_snapshots",
              "Deletes old snapshots, and the files that only they use.",
              UpkeepProcedures::expireSnapshots,
              optional("retain_max", IntegerType),
              optional("retain_min", IntegerType),
              optional(OLDER_THAN, StringType),
              optional("max_deletes", IntegerType),
              optional(Arguments.OPTIONS, StringType)),
          Procedure.of(
              "expire_partitions",
              "Drops the partitions that are older than a given age.",
              UpkeepProcedures::expirePartitions,
              optional("expiration_time", StringType),
              optional("timestamp_formatter", StringType),
              optional("timestamp_pattern", StringType),
              optional("expire_strategy", StringType),
              optional("max_expires", IntegerType),
              optional(Arguments.OPTIONS, StringType)),
          Procedure.of(
              "remove_orphan_files",
              "Deletes the files that no version of a table uses.",
              UpkeepProcedures::removeOrphans,
              optional(OLDER_THAN, StringType),
              optional("dry_run", BooleanType),
              optional(Arguments.PARALLELISM, IntegerType),
              optional("mode", StringType)),
          Procedure.of(
              "rewrite_file_index",
              "Builds a table's file indexes for the data files that lack them.",
              UpkeepProcedures::rewriteIndexes,
              optional(PartitionSelection.WHERE, StringType)));

  private UpkeepProcedures() {}

  private static LocalRows expireSnapshots(Arguments arguments) {
    Map<String, String> options =
        arguments.options(
            Map.of(
                "retain_max",
                ExpiryOptions.MAX_SNAPSHOTS,
                "retain_min",
                ExpiryOptions.MIN_SNAPSHOTS,
                "max_deletes",
                ExpiryOptions.LIMIT));
    Table table = arguments.table();
    // Expiry does not pass the last upload.
    boolean isRemoteUp = TierProcedures.cleanRemote(arguments, table);
    int count =
        new Expiry(table.store())
            .run(
                options,
                arguments.time(OLDER_THAN).map(OptionalLong::of).orElseGet(OptionalLong::empty));
    arguments.refreshIfRowsAge(table);
    if (isRemoteUp) {
      TierProcedures.cleanRemote(arguments, table);
    }
    return new LocalRows(
        new StructType().add("deleted_snapshots_count", IntegerType), List.of(List.of(count)));
  }

  private static LocalRows expirePartitions(Arguments arguments) {
    Map<String, String> options =
        arguments.options(
            Map.of(
                "expiration_time",
                ExpiryOptions.PARTITION_TIME,
                "timestamp_formatter",
                ExpiryOptions.PARTITION_FORMATTER,
                "timestamp_pattern",
                ExpiryOptions.PARTITION_PATTERN,
                "expire_strategy",
                ExpiryOptions.PARTITION_STRATEGY,
                "max_expires",
                ExpiryOptions.PARTITION_LIMIT));
    List<String> expired = new PartitionExpiry(arguments.table().store()).run(options);
    if (!expired.isEmpty()) {
      arguments.refreshTable();
    }
    List<String> lines = expired.isEmpty() ? List.of("No expired partitions.") : expired;
    return new LocalRows(
        new StructType().add("expired_partitions", StringType),
        lines.stream().map(List::<@Nullable Object>of).toList());
  }

  private static LocalRows removeOrphans(Arguments arguments) {
    long olderThan =
        arguments
            .time(OLDER_THAN)
            .orElseGet(() -> System.currentTimeMillis() - ORPHAN_AGE.toMillis());
    TaskRunner runner = orphanRunner(arguments);
    Orphans.Total total = new Orphans.Total(0, 0);
    List<Table> tables = arguments.catalog().tables(arguments.requiredText(Arguments.TABLE));
    tables.forEach(Table::requireWritable);
    for (Table table : tables) {
      total =
          total.plus(
              new Expiry(table.store())
                  .removeOrphans(olderThan, arguments.flag("dry_run"), runner));
      if (!arguments.flag("dry_run")) {
        TierProcedures.cleanRemote(arguments, table);
      }
    }
    return new LocalRows(
        new StructType()
            .add("deletedFileCount", LongType)
            .add("deletedFileTotalLenInBytes", LongType),
        List.of(List.of(total.count(), total.bytes())));
  }

  private static TaskRunner orphanRunner(Arguments arguments) {
    TaskRunner cluster = new SparkTaskRunner(SparkSession.active());
    int parallelism = arguments.parallelism().orElseGet(cluster::parallelism);
    return switch (arguments.text("mode").map(OptionType::normalize).orElse("distributed")) {
      case "local" -> TaskRunner.SEQUENTIAL;
      case "distributed" -> new Sized(cluster, parallelism);
      default -> throw arguments.invalid("mode", "'distributed' or 'local'");
    };
  }

  private static LocalRows rewriteIndexes(Arguments arguments) {
    Table table = arguments.table();
    List<ManifestEntry> indexed =
        new IndexRewrite(table.store(), new SparkTaskRunner(SparkSession.active()))
            .run(PartitionSelection.of(arguments).in(table));
    int partitions =
        (int) indexed.stream().map(entry -> entry.bucket().partition()).distinct().count();
    return new LocalRows(
        new StructType().add("written_partitions", IntegerType).add("written_indexes", IntegerType),
        List.of(List.of(partitions, indexed.size())));
  }

  private record Sized(TaskRunner runner, int parallelism) implements TaskRunner {
    @Override
    public <T> List<T> run(String description, List<? extends Task<T>> tasks) {
      return runner.run(description, tasks);
    }
  }
}
