package io.millrace.core.file.orc;

import io.millrace.core.MillraceException;
import io.millrace.core.options.Options;
import io.millrace.core.options.OrcOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.TimeZone;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/**
 * How far the instants in a file are from their values. Under {@link OrcOptions#LEGACY_INSTANTS},
 * an instant's wall clock in UTC is stored as the moment when the JVM's zone shows that clock.
 */
final class InstantShift {
  private static final InstantShift NONE = new InstantShift(null);

  private final @Nullable TimeZone zone;

  private InstantShift(@Nullable TimeZone zone) {
    this.zone = zone;
  }

  static InstantShift of(Options options) {
    TimeZone zone = TimeZone.getDefault();
    boolean shifts =
        options.get(OrcOptions.LEGACY_INSTANTS) && !zone.hasSameRules(TimeZone.getTimeZone("UTC"));
    return shifts ? new InstantShift(zone) : NONE;
  }

  /** The shift of one column. A timestamp without a zone has none. */
  InstantShift of(TypeDescription column) {
    return column.getCategory() == TypeDescription.Category.TIMESTAMP_INSTANT ? this : NONE;
  }

  long maxMillis() {
    return zone == null ? 0 : Duration.ofDays(1).toMillis();
  }

  long toValue(long storedMillis) {
    return zone == null ? storedMillis : storedMillis + zone.getOffset(storedMillis);
  }

  /** Refuses a value whose wall clock the zone skips, since it would be read as another. */
  long toStored(long millis, String column) {
    if (zone == null) {
      return millis;
    }
    long stored = millis - zone.getRawOffset();
    for (int attempt = 0; attempt < 3; attempt++) {
      long error = toValue(stored) - millis;
      if (error == 0) {
        return stored;
      }
      stored -= error;
    }
    throw new MillraceException(
        ("Cannot write %s to column '%s': with '%s' = 'true', ORC files cannot hold it in the time"
                + " zone %s, whose clocks skip that hour. Use 'file.format' = 'parquet', or a new"
                + " table with the option set to 'false'.")
            .formatted(
                Instant.ofEpochMilli(millis),
                column,
                OrcOptions.LEGACY_INSTANTS.key(),
                zone.getID()));
  }
}
