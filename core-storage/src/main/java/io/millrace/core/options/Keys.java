package io.millrace.core.options;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keys that are treated alike, in any letter case. In each, {@code *} stands for any text. */
record Keys(List<String> all, Pattern pattern) {
  static Keys of(String separatedBySpaces) {
    String regex = separatedBySpaces.replace(".", "\\.").replace("*", ".*").replace(' ', '|');
    return new Keys(
        List.of(separatedBySpaces.split(" ")), Pattern.compile(regex, Pattern.CASE_INSENSITIVE));
  }

  boolean has(String key) {
    return pattern.matcher(key.strip()).matches();
  }

  /** Without those that stand for many. */
  Stream<String> plain() {
    return all.stream().filter(key -> !key.contains("*"));
  }
}
