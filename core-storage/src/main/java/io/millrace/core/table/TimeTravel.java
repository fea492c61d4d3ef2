package io.millrace.core.table;

import static io.millrace.core.options.TimeTravelOptions.SNAPSHOT_ID;
import static io.millrace.core.options.TimeTravelOptions.TIMESTAMP;
import static io.millrace.core.options.TimeTravelOptions.TIMESTAMP_MILLIS;
import static io.millrace.core.options.TimeTravelOptions.VERSION;

import io.millrace.core.MillraceException;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.Options;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds the snapshot that time-travel options name. */
record TimeTravel(Table table) {
  private static final Pattern WHOLE_NUMBER = Pattern.compile("-?[0-9]{1,18}");

  /** Empty if the options ask for no particular version. */
  Optional<Snapshot> resolve(Options options) {
    Map<String, Snapshot> named = new LinkedHashMap<>();
    options.find(SNAPSHOT_ID).ifPresent(id -> named.put(SNAPSHOT_ID.key(), withId(id)));
    options.find(VERSION).ifPresent(text -> named.put(VERSION.key(), ofVersion(text.strip())));
    options.find(TIMESTAMP_MILLIS).ifPresent(time -> named.put(TIMESTAMP_MILLIS.key(), at(time)));
    options
        .find(TIMESTAMP)
        .map(time -> time.atZone(ZoneId.systemDefault()).toInstant().toEpochMilli())
        .ifPresent(time -> named.put(TIMESTAMP.key(), at(time)));
    if (named.values().stream().distinct().count() > 1) {
      throw new MillraceException(
          "Cannot read table %s: the options %s name different snapshots. Set only one of them."
              .formatted(table.name(), String.join(" and ", named.keySet())));
    }
    String mode = OptionType.normalize(options.text("scan.mode").orElse(""));
    if (named.isEmpty() && mode.startsWith("from-")) {
      throw new MillraceException(
          "Cannot read table %s: 'scan.mode' = '%s' names no version. Set '%s' or '%s' too."
              .formatted(table.name(), mode, SNAPSHOT_ID.key(), TIMESTAMP_MILLIS.key()));
    }
    return named.values().stream().findFirst();
  }

  private Snapshot ofVersion(String version) {
    // A tag takes precedence even if its name is a number.
    if (!WHOLE_NUMBER.matcher(version).matches()
        || table.storage().exists(table.location().child("tag/tag-" + version))) {
      throw new UnsupportedFeatureException(
          "read version '%s' of table %s".formatted(version, table.name()),
          "tags, branches or watermarks as versions",
          "Set '%s' to a snapshot id. %s".formatted(SNAPSHOT_ID.key(), available()));
    }
    return withId(Long.parseLong(version));
  }

  private Snapshot withId(long id) {
    return table
        .snapshots()
        .find(id)
        .orElseThrow(
            () ->
                new MillraceException(
                    "Cannot read snapshot %d of table %s: it does not exist, or has expired. %s"
                        .formatted(id, table.name(), available())));
  }

  private Snapshot at(long millis) {
    return table
        .snapshots()
        .atOrBefore(millis)
        .orElseThrow(
            () ->
                new MillraceException(
                    "Cannot read table %s as of %s: it has no snapshot that old. %s"
                        .formatted(table.name(), Instant.ofEpochMilli(millis), available())));
  }

  private String available() {
    Optional<Snapshot> first = table.snapshots().earliest();
    Optional<Snapshot> last = table.snapshots().latest();
    if (first.isEmpty() || last.isEmpty()) {
      return "The table has no snapshots yet.";
    }
    return "The available snapshots are %d to %d, committed from %s to %s."
        .formatted(
            first.get().id(),
            last.get().id(),
            Instant.ofEpochMilli(first.get().commit().timeMillis()),
            Instant.ofEpochMilli(last.get().commit().timeMillis()));
  }
}
