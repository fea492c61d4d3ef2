package io.millrace.core.migrate;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads the text of a partition's directory as a value. Unlike a cast, it never rounds. */
final class PartitionValues {
  private static final Set<TypeKind> OTHER_KINDS =
      Set.of(TypeKind.BOOLEAN, TypeKind.DECIMAL, TypeKind.DATE, TypeKind.TIMESTAMP);
  private static final Pattern TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d)?)?");

  private PartitionValues() {}

  static AtomicType declaredType(Field field) {
    if (field.type().withNullable(true) instanceof AtomicType type
        && (type.equals(AtomicType.STRING)
            || type.kind().isInteger()
            || OTHER_KINDS.contains(type.kind()))) {
      return type;
    }
    throw new UnsupportedFeatureException(
        "adopt the partitions of column '" + field.name() + "'",
        "reading the names of directories as " + field.type(),
        "Use STRING, an integer type, DECIMAL, BOOLEAN, DATE or TIMESTAMP_NTZ.");
  }

  /**
   * The type that Spark infers from a column's texts. Where that would round them, or depend on the
   * session's zone, the user must choose.
   */
  static AtomicType inferredType(String column, List<String> texts) {
    if (texts.isEmpty()) {
      return AtomicType.STRING;
    }
    for (AtomicType type : List.of(AtomicType.INT, AtomicType.BIGINT, AtomicType.DATE)) {
      if (texts.stream().allMatch(text -> parse(text, type).isPresent())) {
        return type;
      }
    }
    if (texts.stream().allMatch(PartitionValues::isNumber)
        || texts.stream().allMatch(TIME.asMatchPredicate())) {
      throw new MillraceException(
          ("Cannot infer the type of partition column '%s' from values such as '%s'. Give it in"
                  + " 'partition_types': STRING keeps the text, and DECIMAL or TIMESTAMP_NTZ the"
                  + " value.")
              .formatted(column, texts.get(0)));
    }
    return AtomicType.STRING;
  }

  /** Empty if the type has no such value. */
  static Optional<Value> parse(String text, AtomicType type) {
    try {
      return switch (type.kind()) {
        case TINYINT -> number(Byte.parseByte(text));
        case SMALLINT -> number(Short.parseShort(text));
        case INT -> number(Integer.parseInt(text));
        case BIGINT -> number(Long.parseLong(text));
        case DATE -> date(LocalDate.parse(text).toEpochDay());
        case BOOLEAN ->
            text.matches("(?i)true|false")
                ? number(Boolean.parseBoolean(text) ? 1 : 0)
                : Optional.empty();
        case DECIMAL ->
            Optional.of(new BigDecimal(text).setScale(type.scale()))
                .filter(decimal -> decimal.precision() <= type.precision())
                .map(decimal -> Value.ofDecimal(type, decimal.unscaledValue()));
        case TIMESTAMP ->
            timestamp(LocalDateTime.parse(text.replace(' ', 'T')).toInstant(ZoneOffset.UTC));
        default -> Optional.of(Value.ofString(text));
      };
    } catch (NumberFormatException | ArithmeticException | DateTimeException e) {
      return Optional.empty();
    }
  }

  private static boolean isNumber(String text) {
    try {
      Double.parseDouble(text);
      return true;
    } catch (NumberFormatException e) {
      return false;
    }
  }

  private static Optional<Value> date(long day) {
    return Math.abs(day) <= Integer.MAX_VALUE ? number(day) : Optional.empty();
  }

  private static Optional<Value> timestamp(Instant time) {
    return time.getNano() % 1000 == 0
        ? number(Math.multiplyExact(time.getEpochSecond(), 1_000_000) + time.getNano() / 1000)
        : Optional.empty();
  }

  private static Optional<Value> number(long value) {
    return Optional.of(Value.ofLong(value));
  }
}
