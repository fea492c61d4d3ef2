package io.millrace.core.version;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.IncrementalOptions;
import io.millrace.core.options.KnownOptions;
import io.millrace.core.options.Option;
import io.millrace.core.options.OptionType;
import io.millrace.core.options.Options;
import io.millrace.core.store.TableStore;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The commits that a batch read of the change feed names. Both ends are inclusive. */
public record ChangeRange(Options options) {
  private static final Option<String> FIRST =
      Option.optional("startingVersion", OptionType.TEXT, "The first snapshot.");
  private static final Option<String> LAST =
      Option.optional("endingVersion", OptionType.TEXT, "The last snapshot.");
  private static final Option<String> SINCE =
      Option.optional(
          "startingTimestamp", IncrementalOptions.TIME, "The earliest time of a commit.");
  private static final Option<String> UNTIL =
      Option.optional("endingTimestamp", IncrementalOptions.TIME, "The latest time of a commit.");

  /** Were such a key passed over, the read would quietly give the whole history. */
  private static final Pattern LIKE_AN_END =
      Pattern.compile(
          "(?i)(start|begin|from|since|end|to|until).{0,4}(version|snapshot|commit|time).*");

  /** The read's other options. */
  public Options others() {
    return options.without(FIRST, LAST, SINCE, UNTIL);
  }

  /** The changes in this range, given what the {@link #others} lead to. */
  public TableVersion of(TableVersion named) {
    TableStore table = named.table();
    if (named.records() instanceof Records.Changes range && options.equals(others())) {
      return named.reading(new Records.Changes(range.after(), Feed.CHANGES), true);
    } else if (TimeTravel.isAskedFor(named.schema().options().with(options.asMap()))) {
      throw refused(
          table,
          "AS OF, or an option that names versions, is set too. Use '%s' and '%s' alone"
              .formatted(FIRST.key(), LAST.key()));
    }
    for (String key : others().asMap().keySet()) {
      if (LIKE_AN_END.matcher(key.strip()).matches() && KnownOptions.find(key).isEmpty()) {
        throw refused(
            table,
            "it has no option '%s'. Use '%s', '%s', '%s' or '%s'"
                .formatted(key, FIRST.key(), LAST.key(), SINCE.key(), UNTIL.key()));
      }
    }
    for (List<Option<String>> end : List.of(List.of(FIRST, SINCE), List.of(LAST, UNTIL))) {
      if (end.stream().allMatch(option -> options.find(option).isPresent())) {
        throw refused(
            table,
            "'%s' and '%s' are both set. Set only one"
                .formatted(end.get(0).key(), end.get(1).key()));
      }
    }
    long newest = named.snapshot() == null ? 0 : named.snapshot().id();
    Optional<Long> first =
        options.find(FIRST).map(text -> idOf(table, FIRST, text, newest + 1, newest));
    Optional<Long> last = options.find(LAST).map(text -> idOf(table, LAST, text, newest, newest));
    Optional<Long> since =
        options
            .find(SINCE)
            .map(time -> IncrementalOptions.toMillis(time, named.schema().options()));
    Optional<Long> until =
        options
            .find(UNTIL)
            .map(time -> IncrementalOptions.toMillis(time, named.schema().options()));
    if (isReversed(first, last) || isReversed(since, until)) {
      throw refused(table, "the start is after the end. Swap them");
    }
    Increments increments = new Increments(table, named.schema());
    long after =
        first
            .map(id -> Math.max(0, id - 1))
            .or(() -> since.map(millis -> increments.idBefore(millis)))
            .orElse(0L);
    long end = Math.min(newest, last.or(() -> until.map(increments::idAt)).orElse(newest));
    Snapshot snapshot =
        end <= after ? null : end == newest ? named.snapshot() : new TimeTravel(table).withId(end);
    return new TableVersion(
        table, named.schema(), snapshot, new Records.Changes(after, Feed.CHANGES), true);
  }

  private static long idOf(
      TableStore table, Option<String> option, String typed, long greatest, long newest) {
    String text = typed.strip();
    if (text.equalsIgnoreCase("latest")) {
      return greatest;
    } else if (!TimeTravel.isId(text)) {
      return table
          .tags()
          .find(text)
          .map(tag -> tag.snapshot().id())
          .orElseThrow(
              () ->
                  refused(
                      table,
                      "'%s' = '%s' is neither a snapshot id nor a tag. See $snapshots and $tags"
                          .formatted(option.key(), text)));
    }
    long id = Long.parseLong(text);
    if (id < 0 || id > greatest) {
      throw refused(
          table,
          "'%s' is %d, but the newest snapshot is %d. See $snapshots"
              .formatted(option.key(), id, newest));
    }
    return id;
  }

  private static boolean isReversed(Optional<Long> start, Optional<Long> end) {
    return start.isPresent() && end.isPresent() && start.get() > end.get();
  }

  private static MillraceException refused(TableStore table, String problem) {
    return new MillraceException(
        "Cannot read the changes of table %s: %s.".formatted(table.name(), problem));
  }
}
