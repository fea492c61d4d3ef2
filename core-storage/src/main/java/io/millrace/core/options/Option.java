package io.millrace.core.options;

import io.millrace.core.MillraceException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One setting: its key, how its text is read, its default and what it does.
 *
 * @param oldKeys earlier spellings with the same meaning
 */
public record Option<T>(
    String key,
    OptionType<T> type,
    @Nullable String defaultText,
    String description,
    List<String> oldKeys) {

  public static <T> Option<T> of(
      String key, OptionType<T> type, String defaultText, String description) {
    return new Option<>(key, type, defaultText, description, List.of());
  }

  /** An option with no default. Read it with {@link Options#find}. */
  public static <T> Option<T> optional(String key, OptionType<T> type, String description) {
    return new Option<>(key, type, null, description, List.of());
  }

  public Option<T> formerly(String... keys) {
    return new Option<>(key, type, defaultText, description, List.of(keys));
  }

  /** The same option under another key, for keys that contain a column's name. */
  public Option<T> withKey(String otherKey) {
    return new Option<>(otherKey, type, defaultText, description, List.of());
  }

  public T parse(String text) {
    try {
      return type.parser().apply(text);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new MillraceException(
          "Invalid value '%s' for option '%s'. Use %s.".formatted(text, key, type.expected()), e);
    }
  }

  /** The spelling to store in a schema, where Paimon's stricter parser will meet it. */
  public String canonical(String text) {
    return type.printer().apply(parse(text));
  }
}
