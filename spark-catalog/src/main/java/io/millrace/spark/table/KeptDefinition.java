package io.millrace.spark.table;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.Options;
import io.millrace.core.options.SparkOptions;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.options.WriteOptions;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.spark.source.SparkTypes;
import java.util.List;
import java.util.Optional;

/**
 * An overwrite by {@code saveAsTable} whose options leave some of the table in place. Spark has
 * planned a replacement, and so does not fit the rows to the table's columns.
 */
final class KeptDefinition {
  private KeptDefinition() {}

  static boolean isAskedFor(Options options) {
    return SparkOptions.confineOverwrite(options)
        || options.find(TimeTravelOptions.BRANCH).isPresent()
        || options.find(SparkOptions.OVERWRITE_SCHEMA).equals(Optional.of(false));
  }

  /** The table to write to. Refuses a statement that describes another. */
  static Table of(Table main, TableDefinition stated, Options options) {
    Table old = main.onBranch(options);
    Table table = options.get(WriteOptions.MERGE_SCHEMA) ? old.mergedWith(stated.fields()) : old;
    List<String> partitioning = table.schema().partitionKeys();
    if (!columns(stated.fields()).equalsIgnoreCase(columns(table.schema().fields()))) {
      throw refused(
          table,
          "it has the columns %s, and the rows have %s"
              .formatted(columns(table.schema().fields()), columns(stated.fields())));
    } else if (!stated.partitionKeys().isEmpty()
        && !stated.partitionKeys().toString().equalsIgnoreCase(partitioning.toString())) {
      throw refused(table, "it is partitioned by " + partitioning);
    } else if (!stated.options().isEmpty()) {
      throw refused(table, "the statement gives it new properties");
    }
    return table;
  }

  private static String columns(List<Field> fields) {
    return SparkTypes.toSpark(fields).catalogString();
  }

  private static MillraceException refused(Table table, String cause) {
    return new MillraceException(
        ("Cannot overwrite table %s and keep its definition, as the write's options ask: %s. Use"
                + " format(\"millrace\").save(name), which matches columns by name and casts them.")
            .formatted(table.name(), cause));
  }
}
