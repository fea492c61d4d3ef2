package io.millrace.core.options;

import io.millrace.core.MillraceException;
import java.util.List;
import java.util.Optional;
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
  private static final String COLUMN = "<column>";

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

  /** The option for one column, where the key has {@code <column>} in place of a name. */
  public Option<T> forColumn(String column) {
    return new Option<>(key.replace(COLUMN, column), type, defaultText, description, List.of());
  }

  /** What stands for {@code <column>} in a key, if the key is one of this option's. */
  public Optional<String> columnIn(String givenKey) {
    int at = key.indexOf(COLUMN);
    if (at < 0) {
      return Optional.empty();
    }
    String given = givenKey.strip();
    String suffix = key.substring(at + COLUMN.length());
    int end = given.length() - suffix.length();
    return end > at
            && given.regionMatches(true, 0, key, 0, at)
            && given.regionMatches(true, end, suffix, 0, suffix.length())
        ? Optional.of(given.substring(at, end))
        : Optional.empty();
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
