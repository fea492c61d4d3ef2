package io.millrace.core.schema;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.options.IdleOptions;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.LayoutOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.Options;
import io.millrace.core.options.RefusedOptions;
import io.millrace.core.options.Scope;
import io.millrace.core.options.SparkOptions;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.options.Suggestions;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.options.Treatment;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides which of a table's options one read or write may override. */
public final class OptionOverrides {
  private OptionOverrides() {}

  /**
   * The table's options with the query's harmless ones on top. Refuses what Millrace cannot read,
   * whichever of the two asks for it.
   */
  public static Options forRead(String table, TableSchema schema, Options query) {
    Refusals.requireReadable(table, schema);
    RefusedOptions.requireNone("read table " + table, query.asMap());
    Refusals.requireReadable(table, schema.withOptions(schema.options().with(query.asMap())));
    query
        .asMap()
        .keySet()
        .forEach(key -> refuseUnknownScanOption(table, OptionType.normalize(key)));
    return overlay("read table " + table, schema, query, Scope.READ);
  }

  /** For a write that replaces no partition. */
  public static Options forWrite(TableStore table, Options write) {
    if (write.find(SparkOptions.REPLACE_WHERE).isPresent()) {
      throw new MillraceException(
          "Cannot write to table %s with the option '%s': only an overwrite replaces rows. Use the mode 'overwrite', or remove the option."
              .formatted(table.name(), SparkOptions.REPLACE_WHERE.key()));
    }
    return forAnyWrite(table, write);
  }

  /** Passes nothing over, since the option may be meant to keep some rows. */
  public static Options forOverwrite(TableStore table, Options write) {
    String action = "overwrite table " + table.name();
    Options options = forAnyWrite(table, write);
    IdleOptions.refuseUnknown(
        action,
        write.asMap().entrySet().stream()
            .filter(entry -> !isStored(table.schema(), entry))
            .map(Map.Entry::getKey)
            .toList());
    IdleOptions.refuse(
        action,
        write.asMap().keySet().stream().filter(StreamOptions::isOfStart).toList(),
        Scope.WRITE);
    return options;
  }

  private static Options forAnyWrite(TableStore table, Options write) {
    TableSchema schema = table.schema();
    Refusals.requireWritable(
        table.name(), schema.withOptions(schema.options().with(write.asMap())));
    String action = "write to table " + table.name();
    RefusedOptions.requireNone(action, write.asMap());
    SchemaRules rules = new SchemaRules(action, schema.highestFieldId());
    List<SchemaHook> hooks = table.hooks().of(SchemaHook.class).toList();
    write
        .asMap()
        .forEach(
            (key, value) -> hooks.forEach(hook -> hook.requireSettable(schema, key, value, rules)));
    TableSchema overlaid = schema.withOptions(overlay(action, schema, write, Scope.WRITE));
    for (SchemaHook hook : hooks) {
      hook.requireKept(schema, overlaid, rules);
      Refusals.requireNoNewFault(schema, overlaid, each -> hook.check(each, rules));
    }
    return overlaid.options();
  }

  private static Options overlay(String action, TableSchema schema, Options given, Scope scope) {
    Map<String, String> overrides = new LinkedHashMap<>();
    for (Map.Entry<String, String> entry : given.asMap().entrySet()) {
      Option<?> option = KnownOptions.find(entry.getKey()).orElse(null);
      if (option == null) {
        // It may be Spark's or a store's, or have just become a property of a new table.
        IdleOptions.refuseMistyped(action, Set.of(entry.getKey()), scope);
        if (!isStored(schema, entry)) {
          IdleOptions.refuse(action, Set.of(entry.getKey()), scope);
        }
      } else if (!TimeTravelOptions.ALL.contains(option) && !option.equals(StreamOptions.MODE)) {
        if (option.isIn(scope)) {
          overrides.put(option.key(), option.canonical(entry.getValue()));
        } else if (!agrees(schema, option, entry.getValue())) {
          throw new MillraceException(
              "Cannot %s with option '%s': one statement cannot change it. Remove the option."
                  .formatted(action, option.key()));
        }
      }
    }
    return schema.options().with(overrides);
  }

  private static boolean isStored(TableSchema schema, Map.Entry<String, String> option) {
    return KnownOptions.find(option.getKey()).isEmpty()
        && StoredOptions.spell(Map.ofEntries(option), schema.fields()).entrySet().stream()
            .allMatch(
                each -> schema.options().text(each.getKey()).equals(Optional.of(each.getValue())));
  }

  // Were a mistyped one ignored, the query would quietly read the newest version.
  private static void refuseUnknownScanOption(String table, String key) {
    if (key.startsWith("scan.") && KnownOptions.treatmentOf(key) == Treatment.UNKNOWN) {
      String known =
          TimeTravelOptions.ALL.stream().map(Option::key).collect(Collectors.joining(", "));
      throw new UnsupportedFeatureException(
          "read table " + table,
          "the option '" + key + "'",
          Suggestions.question(key, Scope.READ) + "Remove it, or use one of: " + known + ".");
    }
  }

  // A job may well pass one set of options to both its write and its read.
  private static boolean agrees(TableSchema schema, Option<?> option, String text) {
    Optional<String> actual;
    if (option.equals(LayoutOptions.PRIMARY_KEY)) {
      actual = Optional.of(String.join(",", schema.primaryKeys()));
    } else if (option.equals(LayoutOptions.PARTITION)) {
      actual = Optional.of(String.join(",", schema.partitionKeys()));
    } else {
      actual =
          schema.options().text(option.key()).or(() -> Optional.ofNullable(option.defaultText()));
    }
    return actual
        .map(option::canonical)
        .filter(option.canonical(text)::equalsIgnoreCase)
        .isPresent();
  }
}
