package io.millrace.core.value.cast;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Casts of dates and times. The format takes an instant's wall clock in the JVM's zone. */
final class Times {
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final int NANO_DIGITS = 9;
  private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("HH:mm:ss");
  private static final Pattern DIGITS = Pattern.compile("-?[0-9]+");
  private static final Pattern DATE_AND_TIME =
      Pattern.compile("([0-9]{1,4})-([0-9]{1,2})(?:-([0-9]{1,2}))?(?:[ T](.+))?");
  private static final Pattern TIME =
      Pattern.compile("([0-9]{1,2}):([0-9]{1,2})(?::([0-9]{1,2})(?:\\.([0-9]{0,9}))?)?");

  private Times() {}

  static boolean isDefined(TypeKind from, TypeKind to) {
    return (from.isTimestamp() && countsTime(to))
        || (to.isTimestamp() && countsTime(from))
        || (from == TypeKind.TIME && to == TypeKind.TIME);
  }

  static Value cast(Value value, AtomicType from, AtomicType to) {
    if (from.kind() == to.kind()) {
      return to.kind() == TypeKind.TIME ? value : timestamp(value.asInstant(), to);
    } else if (from.kind() == TypeKind.TIME) {
      return Value.ofTimestamp(to, value.asLong(), 0);
    } else if (from.kind().isInteger()) {
      // As Paimon reads it: moved by the zone's offset, even though the target is an instant.
      LocalDateTime clock =
          LocalDateTime.ofInstant(Instant.ofEpochSecond(value.asLong()), zone(to));
      return timestamp(clock.toInstant(ZoneOffset.UTC), to);
    } else if (to.kind().isInteger()) {
      long seconds = value.asInstant().getEpochSecond();
      int wrapped = (int) seconds;
      return Value.ofLong(to.kind() == TypeKind.INT ? wrapped : seconds);
    }
    return fromWallClock(toWallClock(value, from), to);
  }

  static String print(Value value, AtomicType type) {
    LocalDateTime clock = toWallClock(value, type);
    if (type.kind() == TypeKind.DATE) {
      return clock.toLocalDate().toString();
    }
    String nanos =
        Integer.toString(1_000_000_000 + clock.get(ChronoField.NANO_OF_SECOND)).substring(1);
    int digits = NANO_DIGITS;
    int fewest = type.kind() == TypeKind.TIME ? Math.min(1, type.precision()) : type.precision();
    while (digits > fewest
        && (nanos.charAt(digits - 1) == '0'
            || (type.kind() == TypeKind.TIME && digits > type.precision()))) {
      digits--;
    }
    String time = SECONDS.format(clock) + (digits == 0 ? "" : "." + nanos.substring(0, digits));
    return type.kind() == TypeKind.TIME ? time : clock.toLocalDate() + " " + time;
  }

  static Value parse(String text, AtomicType to) {
    if (DIGITS.matcher(text).matches()) {
      return to.kind().isTimestamp()
          ? timestamp(afterEpoch(Long.parseLong(text), to.precision()), to)
          : Value.ofLong(Integer.parseInt(text));
    } else if (to.kind() == TypeKind.TIME) {
      return fromWallClock(LocalDate.EPOCH.atTime(parseTime(text)), to);
    }
    Matcher parts = match(DATE_AND_TIME, text);
    LocalDate date = LocalDate.of(part(parts, 1, 0), part(parts, 2, 1), part(parts, 3, 1));
    String time = parts.group(4);
    boolean isMidnight = time == null || to.kind() == TypeKind.DATE;
    return fromWallClock(date.atTime(isMidnight ? LocalTime.MIDNIGHT : parseTime(time)), to);
  }

  private static boolean countsTime(TypeKind kind) {
    return switch (kind) {
      case INT, BIGINT, DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ -> true;
      default -> false;
    };
  }

  private static LocalDateTime toWallClock(Value value, AtomicType type) {
    return switch (type.kind()) {
      case DATE -> LocalDate.ofEpochDay(value.asLong()).atStartOfDay();
      case TIME -> LocalDate.EPOCH.atStartOfDay().plusNanos(value.asLong() * NANOS_PER_MILLI);
      default -> LocalDateTime.ofInstant(value.asInstant(), zone(type));
    };
  }

  private static Value fromWallClock(LocalDateTime clock, AtomicType to) {
    return switch (to.kind()) {
      case DATE -> Value.ofLong(clock.toLocalDate().toEpochDay());
      case TIME -> Value.ofLong(clock.toLocalTime().toNanoOfDay() / NANOS_PER_MILLI);
      default -> timestamp(clock.atZone(zone(to)).toInstant(), to);
    };
  }

  private static ZoneId zone(AtomicType type) {
    return type.kind() == TypeKind.TIMESTAMP_LTZ ? ZoneId.systemDefault() : ZoneOffset.UTC;
  }

  private static Value timestamp(Instant instant, AtomicType to) {
    Instant cut =
        instant.minusNanos(
            instant.get(ChronoField.NANO_OF_SECOND) % tenTo(NANO_DIGITS - to.precision()));
    Value value =
        Value.ofTimestamp(
            to, cut.toEpochMilli(), (int) (cut.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MILLI));
    if (!value.asInstant().equals(cut)) {
      throw new ArithmeticException("out of range");
    }
    return value;
  }

  /** A bare number counts units of the timestamp's last digit. */
  private static Instant afterEpoch(long units, int precision) {
    long perSecond = tenTo(precision);
    return Instant.ofEpochSecond(
        Math.floorDiv(units, perSecond),
        Math.floorMod(units, perSecond) * tenTo(NANO_DIGITS - precision));
  }

  private static LocalTime parseTime(String text) {
    Matcher parts = match(TIME, text);
    String fraction = Objects.requireNonNullElse(parts.group(4), "") + "0".repeat(NANO_DIGITS);
    int nanos = Integer.parseInt(fraction.substring(0, NANO_DIGITS));
    return LocalTime.of(part(parts, 1, 0), part(parts, 2, 0), part(parts, 3, 0), nanos);
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException("not a date or time");
    }
    return matcher;
  }

  private static int part(Matcher parts, int group, int ifAbsent) {
    return parts.group(group) == null ? ifAbsent : Integer.parseInt(parts.group(group));
  }

  private static long tenTo(int exponent) {
    return (long) Math.pow(10, exponent);
  }
}
