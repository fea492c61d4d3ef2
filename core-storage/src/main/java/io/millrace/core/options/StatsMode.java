package io.millrace.core.options;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How much of a column's statistics a manifest keeps.
 *
 * @param boundLength the most characters or bytes in a bound; 0 for no bounds
 */
public record StatsMode(boolean countsNulls, int boundLength) {
  public static final StatsMode NONE = new StatsMode(false, 0);
  public static final StatsMode COUNTS = new StatsMode(true, 0);
  public static final StatsMode FULL = truncate(Integer.MAX_VALUE);

  private static final Pattern TRUNCATE = Pattern.compile("truncate\\s*\\(\\s*([1-9]\\d*)\\s*\\)");

  public static StatsMode truncate(int length) {
    return new StatsMode(true, length);
  }

  static StatsMode parse(String text) {
    String word = OptionType.normalize(text);
    Matcher truncate = TRUNCATE.matcher(word);
    if (truncate.matches()) {
      return truncate(Integer.parseInt(truncate.group(1)));
    }
    return switch (word) {
      case "none" -> NONE;
      case "counts" -> COUNTS;
      case "full" -> FULL;
      default -> throw new IllegalArgumentException("unknown mode");
    };
  }

  @Override
  public String toString() {
    if (boundLength == 0) {
      return countsNulls ? "counts" : "none";
    }
    return equals(FULL) ? "full" : "truncate(" + boundLength + ")";
  }
}
