package io.millrace.core.table;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.LayoutOptions;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The features of Paimon's format that Millrace lacks, and refuses by name. */
final class Refusals {
  private static final String USE_PAIMON = "Use a table without it, or use Paimon for this one.";
  private static final String OFF = "false";

  private static final List<Refusal> OF_ANY_USE =
      List.of(
          option("this type of table", "type", "table", "materialized-table"),
          option("data evolution", "data-evolution.enabled", OFF),
          option("blob and vector columns", "blob-*field|vector-field|vector.file.format"),
          option("chain tables", "chain-table.enabled", OFF),
          option("chain tables", "scan.fallback-snapshot-branch|scan.fallback-delta-branch"),
          option("naming a branch in a table's properties", "branch", "main"),
          option("query authorisation", "query-auth.enabled", OFF),
          option("files clustered by other columns than the key", "pk-clustering-override", OFF),
          option("nullable primary keys", "primary-key.nullable", OFF),
          option("ordering by snapshot", "sequence.snapshot-ordering", OFF),
          option("this manifest format", "manifest.format", "avro"));

  /** These hold for the files written under a schema, even once the option is removed. */
  private static final List<Refusal> OF_FILES =
      List.of(
          option("shredded maps", "fields.*.map.storage-layout", "default"),
          option(
              "shredded variants", "*variant.shreddingschema|variant.infershreddingschema", OFF));

  private static final List<Refusal> OF_READING =
      List.of(
          option("incremental reads of automatic tags", "incremental-to-auto-tag"),
          option("scans by creation time", "scan.*creation-time-millis"),
          option("scans of chosen buckets or partitions", "scan.bucket|scan.partitions"),
          option(
              "this scan mode",
              "scan.mode|log.scan",
              "default",
              "full",
              "latest",
              "latest-full",
              "from-snapshot*",
              "incremental",
              "from-timestamp"),
          option("fallback branches", "scan.fallback-branch|scan.primary-branch"),
          option("skipping damaged files", "scan.ignore-corrupt-files|scan.ignore-lost-files", OFF),
          option("reading postponed buckets", "postpone.merge-on-read", OFF));

  private static final List<Refusal> OF_WRITING =
      List.of(
          new Refusal.ByShape(
              "postponed buckets ('bucket' = '-2')",
              schema -> buckets(schema) == -2,
              "Set 'bucket' to a positive number."),
          new Refusal.ByShape(
              "a primary key that lacks a partition column",
              Refusals::updatesAcrossPartitions,
              "Add every partition column to 'primary-key'."),
          new Refusal.ByShape(
              "column default values",
              schema -> schema.fields().stream().anyMatch(f -> f.defaultValue() != null),
              USE_PAIMON),
          option("column default values", "fields.*.default-value"),
          option("upsert keys", "upsert-key"),
          option("row tracking", "row-tracking.enabled", OFF),
          option("external data paths", "data-file.external-paths"),
          option("primary-key indexes", "pk-*.index.columns"),
          option("incremental clustering", "clustering.incremental", OFF),
          option("Iceberg metadata", "metadata.iceberg.storage", "disabled"),
          option("commit callbacks", "commit.callbacks|tag.callbacks"),
          option(
              "metastore partitions",
              "metastore.partitioned-table|metastore.tag-to-partition",
              OFF));

  private Refusals() {}

  static void requireReadable(String table, TableSchema schema) {
    checkReading("read table " + table, schema);
  }

  /** For a schema under which some of the files to be read were written. */
  static void requireReadableFiles(String table, TableSchema fileSchema) {
    check("read table " + table, fileSchema, OF_FILES);
  }

  static void requireWritable(String table, TableSchema schema) {
    checkWriting("write to table " + table, schema);
  }

  static void requireCreatable(String table, TableSchema schema) {
    checkWriting("create table " + table, schema);
    checkReading("create table " + table, schema);
    MergeSettings.requireSensible(schema);
  }

  /** As for a new table, except for what the table uses already and Millrace can read. */
  static void requireAlterable(String action, TableSchema before, TableSchema after) {
    check(action, after, OF_ANY_USE);
    Stream.of(OF_FILES, OF_READING, OF_WRITING)
        .flatMap(List::stream)
        .forEach(refusal -> requireNoNewFault(before, after, each -> refusal.check(action, each)));
    requireNoNewFault(before, after, MergeSettings::requireValid);
    requireNoNewFault(before, after, MergeSettings::requireSensible);
  }

  /** Runs a check on a changed schema, unless the table failed it before the change too. */
  static void requireNoNewFault(
      TableSchema before, TableSchema after, Consumer<TableSchema> check) {
    try {
      check.accept(before);
    } catch (MillraceException oldFault) {
      return;
    }
    check.accept(after);
  }

  /** Whether a key, in lower case, is one whose value decides on a refusal. */
  static boolean watches(String key) {
    return Stream.of(OF_ANY_USE, OF_FILES, OF_READING, OF_WRITING)
        .flatMap(List::stream)
        .anyMatch(refusal -> refusal.watches(key));
  }

  private static void checkReading(String action, TableSchema schema) {
    check(action, schema, OF_ANY_USE);
    MergeSettings.requireValid(schema);
    check(action, schema, OF_FILES);
    check(action, schema, OF_READING);
  }

  private static void checkWriting(String action, TableSchema schema) {
    Stream.of(OF_ANY_USE, OF_FILES, OF_WRITING)
        .forEach(refusals -> check(action, schema, refusals));
    MergeSettings.requireValid(schema);
  }

  private static void check(String action, TableSchema schema, List<Refusal> refusals) {
    refusals.forEach(refusal -> refusal.check(action, schema));
  }

  private static int buckets(TableSchema schema) {
    return schema.options().get(LayoutOptions.BUCKET);
  }

  private static boolean updatesAcrossPartitions(TableSchema schema) {
    return schema.hasPrimaryKey() && !schema.primaryKeys().containsAll(schema.partitionKeys());
  }

  private static Refusal.ByOption option(String feature, String keys, String... accepted) {
    return new Refusal.ByOption(feature, keys, List.of(accepted), USE_PAIMON);
  }
}
