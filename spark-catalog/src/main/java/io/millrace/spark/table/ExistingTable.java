package io.millrace.spark.table;

import io.millrace.core.MillraceException;
import io.millrace.core.api.Table;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.table.TableDefinition;
import io.millrace.spark.source.SparkTypes;
import java.util.List;
import java.util.Map;

/** Checks a {@code CREATE TABLE} whose {@code LOCATION} holds a table, which it will not change. */
public final class ExistingTable {
  private ExistingTable() {}

  /** The statement may leave out columns, partitioning and properties, but not contradict them. */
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
