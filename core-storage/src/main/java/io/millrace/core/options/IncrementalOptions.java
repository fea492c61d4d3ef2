package io.millrace.core.options;

import static io.millrace.core.options.Scope.READ;
import static io.millrace.core.options.Scope.SESSION;

import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which changes between two versions of a table a batch query reads. */
public final class IncrementalOptions {
  /** For {@link #toMillis}. */
  public static final OptionType<String> TIME =
      new OptionType<>(
          "time",
          "a time such as '2024-01-15 10:30:00', or milliseconds since 1970 in 13 digits",
          text -> {
            // Any other number is more likely a date without hyphens, or seconds.
            if (isMillis(text.strip()) && !text.strip().matches("0|[0-9]{12,13}")) {
              throw new IllegalArgumentException("not milliseconds");
            }
            return time(text);
          },
          text -> text);

  private static final OptionType<Ends<String>> VERSIONS =
      ends("two snapshot ids or two tags, such as '3,5'", text -> text);

  private static final OptionType<Ends<String>> TIMES =
      ends(
          "two times, such as '2024-01-15 10:00,2024-01-15 11:00', or milliseconds since 1970",
          IncrementalOptions::time);

  public static final Option<Ends<String>> BETWEEN =
      Option.optional(
              "incremental-between",
              VERSIONS,
              "Reads the changes after one snapshot or tag, up to and including another.")
          .alsoIn(READ, SESSION);

  public static final Option<Ends<String>> BETWEEN_TIMES =
      Option.optional(
              "incremental-between-timestamp",
              TIMES,
              "Reads the changes after one time, up to and including another. Times are"
                  + " milliseconds since 1970, or dates and times in the zone 'scan.time-zone'.")
          .alsoIn(READ, SESSION);

  public static final Option<Mode> MODE =
      Option.of(
              "incremental-between-scan-mode",
              OptionType.oneOf(Mode.class),
              "auto",
              "Which records an incremental read returns. With 'auto', each commit's changes.")
          .alsoIn(READ, SESSION);

  public static final Option<Boolean> TAGS_AS_SNAPSHOTS =
      Option.of(
              "incremental-between-tag-to-snapshot",
              OptionType.BOOLEAN,
              "false",
              "Reads the snapshots between two tags instead of comparing the tags.")
          .alsoIn(READ, SESSION);

  private IncrementalOptions() {}

  /** One end of {@link #BETWEEN_TIMES}, in the zone that a read's options name. */
  public static long toMillis(String time, Options options) {
    return isMillis(time)
        ? Long.parseLong(time)
        : TimeTravelOptions.toMillis(TimeTravelOptions.TIMESTAMP.parse(time), options);
  }

  private static <T> OptionType<Ends<T>> ends(String expected, Function<String, T> parser) {
    return new OptionType<>(
        "`start,end`",
        expected,
        text -> {
          List<String> parts = Stream.of(text.split(",", -1)).map(String::strip).toList();
          if (parts.size() != 2 || parts.contains("")) {
            throw new IllegalArgumentException("not two values");
          }
          return new Ends<>(parser.apply(parts.get(0)), parser.apply(parts.get(1)));
        },
        ends -> ends.start() + "," + ends.end());
  }

  private static String time(String text) {
    if (isMillis(text.strip())) {
      return Long.toString(Long.parseLong(text.strip()));
    }
    try {
      return Long.toString(
          OffsetDateTime.parse(text.strip().replace(' ', 'T')).toInstant().toEpochMilli());
    } catch (DateTimeParseException hasNoOffset) {
      OptionType<LocalDateTime> type = TimeTravelOptions.TIMESTAMP.type();
      return type.printer().apply(type.parser().apply(text));
    }
  }

  static boolean isMillis(String text) {
    return text.matches("-?[0-9]+");
  }

  /** A range that leaves out its start and includes its end. */
  public record Ends<T>(T start, T end) {}

  /** The values of {@code incremental-between-scan-mode}. */
  public enum Mode {
    AUTO,
    DELTA,
    CHANGELOG,
    DIFF
  }
}
