package io.millrace.core.options;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Which statistics of a data file its manifest entry keeps. */
public final class StatsOptions {
  private static final OptionType<StatsMode> MODE_TYPE =
      new OptionType<>("none, counts, full or truncate(n)", StatsMode::parse, StatsMode::toString);

  public static final Option<StatsMode> MODE =
      Option.of(
          "metadata.stats-mode",
          MODE_TYPE,
          "truncate(16)",
          "The statistics kept of each column: none, counts, full or truncate(n).");

  public static final Option<Map<Integer, StatsMode>> MODE_PER_LEVEL =
      Option.of(
          "metadata.stats-mode.per.level",
          new OptionType<>(
              "levels with their modes, such as '0:none,1:counts'",
              StatsOptions::parseLevels,
              StatsOptions::printLevels),
          "",
          "The statistics mode of the files at given levels.");

  public static final Option<StatsMode> COLUMN_MODE =
      Option.optional(
          "fields.<column>.stats-mode", MODE_TYPE, "The statistics mode of one column.");

  public static final Option<Integer> KEEP_FIRST_COLUMNS =
      Option.of(
          "metadata.stats-keep-first-n-columns",
          OptionType.atLeast(-1),
          "-1",
          "The number of leading columns that have statistics; -1 for all.");

  public static final Option<Boolean> DENSE_STORE =
      Option.of(
          "metadata.stats-dense-store",
          OptionType.BOOLEAN,
          "true",
          "Whether columns without statistics are left out of manifests.");

  private StatsOptions() {}

  private static Map<Integer, StatsMode> parseLevels(String text) {
    Map<Integer, StatsMode> modes = new TreeMap<>();
    for (String pair : OptionType.NAMES.parser().apply(text)) {
      String[] parts = pair.split(":", -1);
      if (parts.length != 2) {
        throw new IllegalArgumentException("not a level and a mode");
      }
      modes.put(Integer.parseUnsignedInt(parts[0].strip()), StatsMode.parse(parts[1]));
    }
    return modes;
  }

  private static String printLevels(Map<Integer, StatsMode> modes) {
    return modes.entrySet().stream()
        .map(entry -> entry.getKey() + ":" + entry.getValue())
        .collect(Collectors.joining(","));
  }
}
