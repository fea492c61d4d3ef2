package io.millrace.spark.table;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.Options;
import io.millrace.core.options.SparkOptions;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.spark.sink.OperationColumn;
import io.millrace.spark.source.SparkTypes;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks the statements that describe a table which exists, and whose definition they keep. */
public final class ExistingTable {
  private ExistingTable() {}

  /**
   * A {@code CREATE TABLE} at its location may leave out columns, partitioning and properties, but
   * not contradict them.
   */
  public static void requireDescribedBy(TableDefinition stated, Table table) {
    if (!stated.fields().isEmpty()) {
      requireSame(table, "columns", columns(stated.fields()), columns(table.schema().fields()));
    }
    if (!stated.partitionKeys().isEmpty()) {
      requireSame(
          table,
          "partitioning",
          stated.partitionKeys().toString(),
          table.schema().partitionKeys().toString());
    }
    Options own =
        new Options(new SparkTable(table.name(), table, Options.EMPTY).properties())
            .with(Map.of("partition", String.join(",", table.schema().partitionKeys())));
    stated
        .options()
        .forEach(
            (key, value) -> {
              // The values are not shown, since one may be a secret.
              if (!own.text(key)
                  .map(text -> canonical(key, text))
                  .orElse("")
                  .equalsIgnoreCase(canonical(key, value))) {
                throw differs(table, "another value of '%s', or none".formatted(key));
              }
            });
  }

  /** Whether the options of an overwriting {@code saveAsTable} leave some of the table in place. */
  static boolean isKeptBy(Options options) {
    return SparkOptions.confineOverwrite(options)
        || options.find(TimeTravelOptions.BRANCH).isPresent()
        || options.find(SparkOptions.OVERWRITE_SCHEMA).equals(Optional.of(false));
  }

  /**
   * The table for such a write. Spark has planned a replacement, and so does not fit the rows to
   * its columns.
   */
  static Table kept(Table main, TableDefinition stated, Options options) {
    Table old = main.onBranch(options);
    List<Field> fields = OperationColumn.stored(stated.fields(), options);
    Table table = options.get(WriteOptions.MERGE_SCHEMA) ? old.mergedWith(fields) : old;
    List<String> partitioning = table.schema().partitionKeys();
    if (!columns(fields).equalsIgnoreCase(columns(table.schema().fields()))) {
      throw refused(
          table,
          "it has the columns %s, and the rows have %s"
              .formatted(columns(table.schema().fields()), columns(fields)));
    } else if (!stated.partitionKeys().isEmpty()
        && !stated.partitionKeys().toString().equalsIgnoreCase(partitioning.toString())) {
      throw refused(table, "it is partitioned by " + partitioning);
    } else if (!stated.options().isEmpty()) {
      throw refused(table, "the statement gives it new properties");
    }
    return table;
  }

  private static MillraceException refused(Table table, String cause) {
    return new MillraceException(
        ("Cannot overwrite table %s and keep its definition, as the write's options ask: %s. Use"
                + " format(\"millrace\").save(name), which matches columns by name and casts them.")
            .formatted(table.name(), cause));
  }

  private static String columns(List<Field> fields) {
    return SparkTypes.toSpark(fields).catalogString();
  }

  private static String canonical(String key, String value) {
    return KnownOptions.find(key).map(option -> option.canonical(value)).orElse(value);
  }

  private static void requireSame(Table table, String what, String stated, String own) {
    if (!stated.equalsIgnoreCase(own)) {
      throw differs(table, "the %s %s, not %s".formatted(what, own, stated));
    }
  }

  private static MillraceException differs(Table table, String difference) {
    return new MillraceException(
        "Cannot create table %s: the table at %s has %s. Give only USING millrace and LOCATION, and then alter the table."
            .formatted(table.name(), table.location(), difference));
  }
}
