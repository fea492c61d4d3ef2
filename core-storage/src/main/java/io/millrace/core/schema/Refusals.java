package io.millrace.core.schema;

import io.millrace.core.MillraceException;
import io.millrace.core.options.ChangelogOptions;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.PartitionOptions;
import io.millrace.core.options.RefusedOption.Stops;
import io.millrace.core.options.RefusedOptions;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.value.table.TableSchema;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Refuses, by the feature's name, the uses of a table that Millrace would get wrong. */
public final class Refusals {
  private static final String USE_PAIMON = "Use a table without it, or use Paimon for this one.";

  /** Far above what can be set, so that only a table which no task could write is refused. */
  private static final int MAX_STORED_BUCKETS = 16 * LayoutOptions.MAX_BUCKETS;

  private static final List<Refusal> OF_ANY_USE = Refusal.ofOptions(Stops.EVERYTHING);
  private static final List<Refusal> OF_FILES = Refusal.ofOptions(Stops.FILES);
  private static final List<Refusal> OF_READING = Refusal.ofOptions(Stops.READS);

  private static final List<Refusal> OF_WRITING =
      Stream.concat(
              Stream.of(
                  Refusal.ofShape(
                      "postponed buckets ('bucket' = '-2')",
                      schema -> buckets(schema) == -2,
                      "Set 'bucket' to a positive number."),
                  Refusal.ofShape(
                      "so many buckets ('bucket')",
                      schema -> buckets(schema) > MAX_STORED_BUCKETS,
                      "Set 'bucket' to at most %d.".formatted(LayoutOptions.MAX_BUCKETS)),
                  Refusal.ofShape(
                      "a primary key that lacks a partition column",
                      Refusals::updatesAcrossPartitions,
                      "Add every partition column to 'primary-key'."),
                  Refusal.ofShape(
                      "column default values",
                      schema -> schema.fields().stream().anyMatch(f -> f.defaultValue() != null),
                      USE_PAIMON),
                  Refusal.ofShape(
                      "a 'data-file.path-directory' outside the table, among the files of others",
                      Refusals::hasDataOutside,
                      "Copy the rows to a new table."),
                  Refusal.ofShape(
                      "a slash in 'data-file.prefix' or 'changelog-file.prefix'",
                      Refusals::hasSlashInFileNames,
                      "Set another prefix."),
                  Refusal.ofShape(
                      "this 'partition.mark-done-action'",
                      Refusals::marksDoneOtherwise,
                      "Set it to 'success-file', or use Paimon for this table.")),
              Refusal.ofOptions(Stops.WRITES).stream())
          .toList();

  private Refusals() {}

  public static void requireReadable(String table, TableSchema schema) {
    checkReading("read table " + table, schema);
  }

  static void requireWritable(String table, TableSchema schema) {
    checkWriting("write to table " + table, schema);
  }

  static void requireCreatable(String table, TableSchema schema) {
    RefusedOptions.requireNone("create table " + table, schema.options().asMap());
    checkWriting("create table " + table, schema);
    checkReading("create table " + table, schema);
    MergeSettings.requireSensible(schema);
    check("create table " + table, schema, OptionRules.ALL);
  }

  /** As for a new table, except for what the table uses already and Millrace can read. */
  static void requireAlterable(String action, TableSchema before, TableSchema after) {
    check(action, after, OF_ANY_USE);
    Stream.of(OF_FILES, OF_READING, OF_WRITING, OptionRules.ALL)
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

  private static boolean hasDataOutside(TableSchema schema) {
    String directory = schema.options().find(LayoutOptions.DATA_DIRECTORY).orElse("");
    return List.of(directory.split("/")).contains("..");
  }

  private static boolean hasSlashInFileNames(TableSchema schema) {
    return Stream.of(WriteOptions.DATA_FILE_PREFIX, ChangelogOptions.FILE_PREFIX)
        .anyMatch(prefix -> schema.options().get(prefix).contains("/"));
  }

  private static boolean marksDoneOtherwise(TableSchema schema) {
    Option<String> action = PartitionOptions.DONE_ACTION;
    return schema.options().get(PartitionOptions.MARK_DONE)
        && !schema.options().get(action).equals(action.defaultValue());
  }
}
