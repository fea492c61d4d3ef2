package io.millrace.core.options;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * An option of another table format, under one or more keys.
 * @param ours the options of Millrace's that mean what a value does; empty if there are none
 * @param wayOut full sentences, for a value that has none
 */
record ForeignOption(
    Keys keys, Function<String, Optional<Map<Option<?>, String>>> ours, String wayOut) {

  /** One that means the same as one of ours. */
  static ForeignOption same(String keys, Option<?> option) {
    return of(
        keys,
        value -> Optional.of(Map.of(option, value)),
        "Use '%s' instead.".formatted(option.key()));
  }

  /** One that only tunes how the other engine works. */
  static ForeignOption harmless(String keys) {
    return of(keys, value -> Optional.of(Map.of()), "Remove it.");
  }

  static ForeignOption refused(String keys, String wayOut) {
    return of(keys, value -> Optional.empty(), wayOut);
  }

  /** One of whose values asks for what Millrace does anyway. */
  static ForeignOption refusedUnless(String usual, String keys, String wayOut) {
    return of(
        keys,
        value ->
            OptionType.normalize(value).equals(usual) ? Optional.of(Map.of()) : Optional.empty(),
        wayOut);
  }

  
  static ForeignOption of(
      String keys, Function<String, Optional<Map<Option<?>, String>>> ours, String wayOut) {
    return new ForeignOption(Keys.of(keys), ours, wayOut);
  }


}
