package io.millrace.core.table;

import io.millrace.core.MillraceException;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.StatsOptions;
import io.millrace.core.types.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Respells options from how people type them to how Paimon parses them. */
final class StoredOptions {
  private static final Pattern COLUMN_STATS_MODE =
      Pattern.compile("fields\\.(.+)\\.stats-mode", Pattern.CASE_INSENSITIVE);

  private StoredOptions() {}

  /** Refuses bad values of known options, and keeps unknown properties as they are. */
  static Map<String, String> spell(Map<String, String> typed, List<Field> columns) {
    Map<String, String> stored = new LinkedHashMap<>();
    for (Map.Entry<String, String> entry : typed.entrySet()) {
      Map.Entry<String, String> spelled = spell(entry.getKey(), entry.getValue(), columns);
      String other = stored.put(spelled.getKey(), spelled.getValue());
      if (other != null && !other.equals(spelled.getValue())) {
        throw new MillraceException(
            "Option '%s' is set twice, to '%s' and to '%s'. Set it once."
                .formatted(spelled.getKey(), other, spelled.getValue()));
      }
    }
    return stored;
  }

  private static Map.Entry<String, String> spell(String key, String value, List<Field> columns) {
    Optional<Option<?>> known = ofColumn(key, columns).or(() -> KnownOptions.find(key));
    if (known.isPresent()) {
      return Map.entry(known.get().key(), known.get().canonical(value));
    }
    String normalKey = OptionType.normalize(key);
    return Refusals.watches(normalKey)
        ? Map.entry(normalKey, OptionType.normalize(value))
        : Map.entry(key, value);
  }

  private static Optional<Option<?>> ofColumn(String key, List<Field> columns) {
    Matcher matcher = COLUMN_STATS_MODE.matcher(key.strip());
    if (!matcher.matches()) {
      return Optional.empty();
    }
    Field column =
        Field.named(columns, matcher.group(1))
            .orElseThrow(
                () ->
                    new MillraceException(
                        "Option '%s' names no column of the table. Check the name."
                            .formatted(key)));
    return Optional.of(StatsOptions.modeOf(column.name()));
  }
}
