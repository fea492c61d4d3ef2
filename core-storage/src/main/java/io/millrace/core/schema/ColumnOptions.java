package io.millrace.core.schema;

import io.millrace.core.options.LogOptions;
import io.millrace.core.options.Options;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.Field;
import io.millrace.core.value.RowType;
import io.millrace.core.value.table.TableSchema;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The options that mention columns by name, in their keys or values, and so follow them. */
public final class ColumnOptions {
  static final Pattern SEQUENCE_GROUP = Pattern.compile("fields\\.(.+)\\.sequence-group");

  /** Keys whose value lists columns. */
  private static final Pattern LISTS =
      Pattern.compile(
          "primary-key|partition|bucket-key|upsert-key|sequence\\.field|rowkind\\.field"
              + "|record-level\\.time-field|partial-update\\.remove-record-on-sequence-group"
              + "|changelog-producer\\.row-deduplicate-ignore-fields|clustering\\.columns"
              + "|sink\\.clustering\\.by-columns|file-index\\.[^.]+\\.columns"
              + "|pk-[^.]+\\.index\\.columns|fields\\..+\\.sequence-group"
              + "|table\\.statistics\\.columns");

  /** Keys that go on with a column's name, and then with one of that column's settings. */
  private static final Pattern SETTINGS =
      Pattern.compile("(fields\\.|file-index\\.[^.]+\\.)(.+\\..+)");

  /** The settings whose value lists members of a column's elements. */
  private static final List<String> MEMBER_LISTS = List.of("nested-key", "nested-sequence-field");

  private ColumnOptions() {}

  /** An earlier schema with today's options, but for those that mention today's columns. */
  public static TableSchema asOf(TableSchema past, Options today) {
    Map<String, String> options = new LinkedHashMap<>(today.asMap());
    options.keySet().removeIf(ColumnOptions::mentionsColumns);
    past.options().asMap().entrySet().stream()
        .filter(option -> mentionsColumns(option.getKey()))
        .forEach(option -> options.put(option.getKey(), option.getValue()));
    return past.withOptions(new Options(options));
  }

  /** The options with each of {@code columns} under the name that {@code naming} gives it. */
  static Map<String, String> renamed(
      Map<String, String> options, List<Field> columns, Function<Field, String> naming) {
    Map<String, String> renamed = new LinkedHashMap<>();
    options.forEach(
        (key, value) ->
            renamed.put(
                renamedKey(key, columns, naming),
                LISTS.matcher(key).matches() ? renamedList(value, columns, naming) : value));
    return renamed;
  }

  /** The options with the members of a column's elements under other names. */
  static Map<String, String> withMembersRenamed(
      Map<String, String> options, Field column, Function<Field, String> naming) {
    Map<String, String> renamed = new LinkedHashMap<>(options);
    if (column.type() instanceof ArrayType array && array.element() instanceof RowType element) {
      for (String key : memberLists(column.name())) {
        renamed.computeIfPresent(
            key, (same, names) -> renamedList(names, element.fields(), naming));
      }
    }
    return renamed;
  }

  /**
   * The options without a column's own settings, its statistics and its place in a sequence group.
   */
  static Map<String, String> without(
      Map<String, String> options, List<Field> columns, String column) {
    Map<String, String> kept = new LinkedHashMap<>();
    options.forEach(
        (key, value) -> {
          List<String> others = names(value).filter(name -> !name.equals(column)).toList();
          if (SEQUENCE_GROUP.matcher(key).matches()) {
            kept.put(key, others.isEmpty() ? value : String.join(",", others));
          } else if (key.equals(LogOptions.STATISTICS_COLUMNS.key())) {
            if (!others.isEmpty()) {
              kept.put(key, String.join(",", others));
            }
          } else if (owner(key, columns).filter(f -> f.name().equals(column)).isEmpty()) {
            kept.put(key, value);
          }
        });
    return kept;
  }

  /** Whether an earlier schema has, by name, each column that today's options mention. */
  static boolean fit(TableSchema today, TableSchema past) {
    Map<String, String> options = today.options().asMap();
    List<String> known = past.fields().stream().map(Field::name).toList();
    return renamed(options, today.fields(), Field::name)
        .equals(renamed(options, today.fields(), f -> known.contains(f.name()) ? f.name() : ""));
  }

  /** Paimon takes an empty list for one column without a name. */
  static Map<String, String> withoutEmptyLists(Map<String, String> options) {
    Map<String, String> kept = new LinkedHashMap<>(options);
    kept.entrySet()
        .removeIf(each -> LISTS.matcher(each.getKey()).matches() && each.getValue().isBlank());
    return kept;
  }

  static Stream<String> names(String list) {
    return Stream.of(list.split(",", -1)).map(String::strip);
  }

  private static boolean mentionsColumns(String key) {
    return LISTS.matcher(key).matches() || SETTINGS.matcher(key).matches();
  }

  private static List<String> memberLists(String column) {
    return MEMBER_LISTS.stream().map(setting -> "fields." + column + "." + setting).toList();
  }

  private static String renamedKey(
      String key, List<Field> columns, Function<Field, String> naming) {
    Matcher group = SEQUENCE_GROUP.matcher(key);
    if (group.matches()) {
      return "fields." + renamedList(group.group(1), columns, naming) + ".sequence-group";
    }
    Matcher setting = SETTINGS.matcher(key);
    return setting.matches()
        ? setting.group(1) + renamedStart(setting.group(2), owner(key, columns), naming)
        : key;
  }

  // An index may be on one key of a map, written as column[key].
  private static String renamedList(
      String list, List<Field> columns, Function<Field, String> naming) {
    return names(list)
        .map(
            entry -> {
              Optional<Field> column =
                  longest(columns, name -> entry.equals(name) || entry.startsWith(name + "["));
              return renamedStart(entry, column, naming);
            })
        .collect(Collectors.joining(","));
  }

  private static String renamedStart(
      String text, Optional<Field> column, Function<Field, String> naming) {
    return column.map(f -> naming.apply(f) + text.substring(f.name().length())).orElse(text);
  }

  /** The column whose setting this is. Names may hold dots, so the longest that fits is meant. */
  private static Optional<Field> owner(String key, List<Field> columns) {
    Matcher setting = SETTINGS.matcher(key);
    if (!setting.matches()) {
      return Optional.empty();
    }
    String rest = setting.group(2);
    return longest(columns, name -> rest.startsWith(name + ".") || rest.startsWith(name + "["));
  }

  private static Optional<Field> longest(
      List<Field> columns, java.util.function.Predicate<String> fits) {
    return columns.stream()
        .filter(column -> fits.test(column.name()))
        .max(Comparator.comparingInt(column -> column.name().length()));
  }
}
