package io.millrace.core.table;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.TableSchema;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.options.ReadOptions;
import io.millrace.core.options.TimeTravelOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides which of a table's options one query may override. */
final class QueryOptions {
  /** Keys, or their beginnings, that change how rows are read but never which. */
  private static final List<String> HARMLESS =
      List.of(ReadOptions.BATCH_SIZE.key(), ReadOptions.MAX_OPEN_RUNS.key(), "source.split.");

  private QueryOptions() {}

  /**
   * The table's options with the query's harmless ones on top. Refuses what Millrace cannot read,
   * whichever of the two asks for it. Keys that mean nothing to a table are the engine's own.
   */
  static Options overlay(String table, TableSchema schema, Options query) {
    Options stored = schema.options();
    Refusals.requireReadable(table, schema);
    Refusals.requireReadable(table, schema.withOptions(stored.with(query.asMap())));
    Map<String, String> overrides = new LinkedHashMap<>();
    for (Map.Entry<String, String> entry : query.asMap().entrySet()) {
      Option<?> option = KnownOptions.find(entry.getKey()).orElse(null);
      if (option == null || TimeTravelOptions.ALL.contains(option)) {
        continue;
      }
      if (HARMLESS.stream().anyMatch(option.key()::startsWith)) {
        overrides.put(option.key(), option.canonical(entry.getValue()));
      } else if (!agrees(schema, option, entry.getValue())) {
        throw new MillraceException(
            "Cannot read table %s with option '%s': a query cannot change it. Remove the option."
                .formatted(table, option.key()));
      }
    }
    return stored.with(overrides);
  }

  // A job may well pass one set of options to both its write and its read.
  private static boolean agrees(TableSchema schema, Option<?> option, String text) {
    Optional<String> actual =
        switch (option.key()) {
          case "primary-key" -> Optional.of(String.join(",", schema.primaryKeys()));
          case "partition" -> Optional.of(String.join(",", schema.partitionKeys()));
          default ->
              schema
                  .options()
                  .text(option.key())
                  .or(() -> Optional.ofNullable(option.defaultText()));
        };
    return actual
        .map(option::canonical)
        .filter(option.canonical(text)::equalsIgnoreCase)
        .isPresent();
  }
}
