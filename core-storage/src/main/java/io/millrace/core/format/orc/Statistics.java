package io.millrace.core.format.orc;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Takes from a column's stored statistics only what is certain to enclose its values. */
record Statistics(
    AtomicType type, TypeDescription column, OrcFile.WriterVersion writer, InstantShift shift) {
  // Bounds lack the nanoseconds, and ORC moves the last second of 1969 forward by one.
  private static final long TIMESTAMP_SLACK_MILLIS = 1001;
  private static final long MAX_TIMESTAMP_MILLIS = Long.MAX_VALUE / 2000;

  ColumnStats of(OrcProto.ColumnStatistics stored, long rowCount) {
    // Until this fix, Java writers had faults in the bounds of strings, timestamps and decimals.
    if (!writer.includes(OrcFile.WriterVersion.ORC_517) || !stored.hasNumberOfValues()) {
      return ColumnStats.UNKNOWN;
    }
    // Nor is a count of any use that leaves out rows which are not null.
    if (stored.getNumberOfValues() < rowCount && !stored.getHasNull()) {
      return ColumnStats.UNKNOWN;
    }
    ColumnStats bounds = stored.getNumberOfValues() == 0 ? ColumnStats.UNKNOWN : bounds(stored);
    return new ColumnStats(bounds.min(), bounds.max(), rowCount - stored.getNumberOfValues());
  }

  private ColumnStats bounds(OrcProto.ColumnStatistics stored) {
    return switch (column.getCategory()) {
      case BOOLEAN -> booleans(stored.getBucketStatistics(), stored.getNumberOfValues());
      case BYTE, SHORT, INT, LONG -> integers(stored.getIntStatistics());
      case DATE -> dates(stored.getDateStatistics());
      case FLOAT, DOUBLE -> floats(stored.getDoubleStatistics());
      case DECIMAL -> decimals(stored.getDecimalStatistics());
      case STRING, VARCHAR -> strings(stored.getStringStatistics());
      case TIMESTAMP, TIMESTAMP_INSTANT -> timestamps(stored.getTimestampStatistics());
      // The bounds of CHAR are padded, while its values are read without trailing blanks.
      default -> ColumnStats.UNKNOWN;
    };
  }

  private static ColumnStats booleans(OrcProto.BucketStatistics stored, long valueCount) {
    return stored.getCountCount() == 0
        ? ColumnStats.UNKNOWN
        : numbers(stored.getCount(0) < valueCount ? 0 : 1, stored.getCount(0) > 0 ? 1 : 0);
  }

  private static ColumnStats integers(OrcProto.IntegerStatistics stored) {
    return stored.hasMinimum() && stored.hasMaximum()
        ? numbers(stored.getMinimum(), stored.getMaximum())
        : ColumnStats.UNKNOWN;
  }

  private static ColumnStats dates(OrcProto.DateStatistics stored) {
    return stored.hasMinimum() && stored.hasMaximum()
        ? numbers(stored.getMinimum(), stored.getMaximum())
        : ColumnStats.UNKNOWN;
  }

  // A stride that begins with NaN is left out of its stripe's bounds. Only the sum shows it.
  private ColumnStats floats(OrcProto.DoubleStatistics stored) {
    if (!stored.hasMinimum()
        || !stored.hasMaximum()
        || !stored.hasSum()
        || Double.isNaN(stored.getSum())) {
      return ColumnStats.UNKNOWN;
    }
    return type.kind() == TypeKind.FLOAT
        ? between(
            Value.ofFloat((float) stored.getMinimum()), Value.ofFloat((float) stored.getMaximum()))
        : between(Value.ofDouble(stored.getMinimum()), Value.ofDouble(stored.getMaximum()));
  }

  private ColumnStats decimals(OrcProto.DecimalStatistics stored) {
    return stored.hasMinimum() && stored.hasMaximum()
        ? between(
            decimal(stored.getMinimum(), RoundingMode.FLOOR),
            decimal(stored.getMaximum(), RoundingMode.CEILING))
        : ColumnStats.UNKNOWN;
  }

  private Value decimal(String text, RoundingMode rounding) {
    return Value.ofDecimal(
        type, new BigDecimal(text).setScale(type.scale(), rounding).unscaledValue());
  }

  private static ColumnStats strings(OrcProto.StringStatistics stored) {
    return between(
        stored.hasMinimum() ? string(stored.getMinimum()) : null,
        stored.hasMaximum() ? string(stored.getMaximum()) : null);
  }

  // The writer replaces bytes that are not UTF-8, which changes their order.
  private static @Nullable Value string(String bound) {
    return bound.indexOf('\uFFFD') < 0 ? Value.ofString(bound) : null;
  }

  private ColumnStats timestamps(OrcProto.TimestampStatistics stored) {
    if (!stored.hasMinimumUtc()
        || !stored.hasMaximumUtc()
        || stored.getMinimumUtc() < -MAX_TIMESTAMP_MILLIS
        || stored.getMaximumUtc() > MAX_TIMESTAMP_MILLIS) {
      return ColumnStats.UNKNOWN;
    }
    long slack = TIMESTAMP_SLACK_MILLIS + shift.of(column).maxMillis();
    return between(
        Value.ofTimestamp(type, stored.getMinimumUtc() - slack, 0),
        Value.ofTimestamp(type, stored.getMaximumUtc() + slack, 0));
  }

  private static ColumnStats numbers(long min, long max) {
    return between(Value.ofLong(min), Value.ofLong(max));
  }

  private static ColumnStats between(@Nullable Value min, @Nullable Value max) {
    return new ColumnStats(min, max, null);
  }
}
