package io.millrace.core.version;

import static io.millrace.core.options.IncrementalOptions.BETWEEN;
import static io.millrace.core.options.IncrementalOptions.BETWEEN_TIMES;
import static io.millrace.core.options.IncrementalOptions.MODE;
import static io.millrace.core.options.IncrementalOptions.TAGS_AS_SNAPSHOTS;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.metadata.Tag;
import io.millrace.core.options.IncrementalOptions;
import io.millrace.core.options.IncrementalOptions.Ends;
import io.millrace.core.options.IncrementalOptions.Mode;
import io.millrace.core.options.MergeOptions;
import io.millrace.core.options.Options;
import io.millrace.core.store.SnapshotStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.TableSchema;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the changes that the options of an incremental read name.
 *
 * @param schema today's columns, which the changes are read with, and the options in force
 */
record Increments(TableStore table, TableSchema schema) {
  /** Empty if the options ask for no changes. */
  Optional<TableVersion> resolve(Options options) {
    Optional<Ends<String>> versions = options.find(BETWEEN);
    Optional<Ends<Long>> times =
        options
            .find(BETWEEN_TIMES)
            .map(ends -> new Ends<>(millis(ends.start()), millis(ends.end())));
    if (versions.isPresent() && times.isPresent()) {
      throw refused(
          "'%s' and '%s' are both set. Set only one."
              .formatted(BETWEEN.key(), BETWEEN_TIMES.key()));
    }
    return versions.map(this::betweenVersions).or(() -> times.map(this::betweenTimes));
  }

  private long millis(String time) {
    return IncrementalOptions.toMillis(time, schema.options());
  }

  private TableVersion betweenVersions(Ends<String> ends) {
    Optional<Tag> start = table.tags().find(ends.start());
    Optional<Tag> end = table.tags().find(ends.end());
    if (start.isPresent() && end.isPresent()) {
      return betweenTags(start.get().snapshot(), end.get().snapshot());
    } else if (!TimeTravel.isId(ends.start()) || !TimeTravel.isId(ends.end())) {
      throw refused(
          "'%s' and '%s' are neither two tags nor two snapshot ids. %s"
              .formatted(ends.start(), ends.end(), new TimeTravel(table).availableTags()));
    }
    return betweenIds(Long.parseLong(ends.start()), Long.parseLong(ends.end()));
  }

  private TableVersion betweenTags(Snapshot start, Snapshot end) {
    Mode mode = schema.options().get(MODE);
    if (mode != Mode.DIFF && schema.options().get(TAGS_AS_SNAPSHOTS)) {
      return betweenIds(start.id(), end.id());
    } else if (mode == Mode.DELTA || mode == Mode.CHANGELOG) {
      throw refused(
          "two tags are compared, whatever '%s' says. Remove it, or set '%s' to true."
              .formatted(MODE.key(), TAGS_AS_SNAPSHOTS.key()));
    }
    requireInOrder(start.id(), end.id(), "snapshot " + start.id(), "snapshot " + end.id());
    return version(end, new Records.Diff(start));
  }

  private TableVersion betweenTimes(Ends<Long> ends) {
    requireInOrder(
        ends.start(),
        ends.end(),
        Instant.ofEpochMilli(ends.start()),
        Instant.ofEpochMilli(ends.end()));
    return betweenIds(idAt(ends.start()), idAt(ends.end()));
  }

  // A time before an expired snapshot is refused, since that snapshot's changes would go missing.
  long idAt(long millis) {
    SnapshotStore snapshots = table.snapshots();
    boolean precedesTable =
        snapshots
            .earliest()
            .map(first -> first.id() == 1 && millis < first.commit().timeMillis())
            .orElse(true);
    return precedesTable ? 0 : new TimeTravel(table).at(millis).id();
  }

  /** The last snapshot that is earlier than a time. */
  long idBefore(long millis) {
    return table
        .snapshots()
        .earliest()
        .filter(oldest -> oldest.commit().timeMillis() == millis)
        .map(oldest -> oldest.id() - 1)
        .orElseGet(() -> idAt(millis - 1));
  }

  private TableVersion betweenIds(long start, long end) {
    requireInOrder(start, end, "snapshot " + start, "snapshot " + end);
    TimeTravel travel = new TimeTravel(table);
    Snapshot last = end == 0 ? null : travel.withId(end);
    if (schema.options().get(MODE) == Mode.DIFF) {
      return version(last, new Records.Diff(start == 0 ? null : travel.withId(start)));
    } else if (start < end) {
      travel.withId(start + 1);
    }
    return version(
        last,
        switch (schema.options().get(MODE)) {
          case DELTA -> new Records.Delta(start);
          case CHANGELOG -> changelogAfter(start);
          default -> new Records.Changes(start, Feed.NEW_ROWS);
        });
  }

  private Records changelogAfter(long start) {
    if (!schema.hasPrimaryKey()
        || schema.options().get(MergeOptions.CHANGELOG_PRODUCER)
            == MergeOptions.ChangelogProducer.NONE) {
      throw refused("it has no 'changelog-producer'. Remove '%s'.".formatted(MODE.key()));
    }
    return new Records.Changelog(start);
  }

  private TableVersion version(@Nullable Snapshot end, Records records) {
    return new TableVersion(table, schema, end, records, false);
  }

  private void requireInOrder(long start, long end, Object shownStart, Object shownEnd) {
    if (start > end) {
      throw refused(
          "the start, %s, is after the end, %s. Swap them.".formatted(shownStart, shownEnd));
    }
  }

  private MillraceException refused(String problem) {
    return new MillraceException(
        "Cannot read the changes of table %s: %s".formatted(table.name(), problem));
  }
}
