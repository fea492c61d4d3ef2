package io.millrace.core.version;

import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.PlannedFile;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.scan.plan.StreamPlanner;
import io.millrace.core.schema.Replacement;
import io.millrace.core.schema.Retention;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Plans the changes of a range of commits, one commit after the other.
 *
 * @param table with the columns that are read
 */
record ChangeHistory(TableStore table, Feed feed, Predicate filter) {
  List<Section> sections(long after, Snapshot end) {
    CommitChanges changes = new CommitChanges(table, this::parent);
    Predicate rows = MetadataFields.ofStoredColumns(filter);
    List<Section> sections = new ArrayList<>();
    // Most files that one commit is compared with are those of the next too.
    Map<PlannedFile, PlannedFile> shared = new HashMap<>();
    for (long id = firstWanted(after + 1, end.id()); id <= end.id(); id++) {
      Snapshot commit = id == end.id() ? end : new TimeTravel(table).withId(id);
      Section.Commit origin = Section.Commit.of(commit);
      if (!mayMatch(id, id, origin.timestamp(), origin.timestamp())) {
        continue;
      } else if (Replacement.isBefore(commit, table.schema())) {
        throw refused(
            "it was replaced after snapshot %d. Begin at the replacement, or read the old versions with VERSION AS OF."
                .formatted(id));
      }
      for (Section section : of(changes, commit, rows)) {
        sections.add(
            section.withFiles(
                section.files().stream()
                    .map(file -> shared.computeIfAbsent(file, same -> same))
                    .toList()));
      }
    }
    return sections;
  }

  private List<Section> of(CommitChanges changes, Snapshot commit, Predicate rows) {
    // New rows are known before a compaction logs them, but a changelog that outlives its snapshots
    // is kept to be read.
    if (feed == Feed.CHANGES
        || table.schema().keysMove()
        || !changes.isLogged(commit)
        || (feed == Feed.NEW_ROWS && !Retention.keepsChanges(table.options()))) {
      return feed == Feed.NEW_ROWS
          ? changes.newRows(commit, () -> changes.recordsOf(commit, false), rows)
          : changes.fastestDifference(commit, rows);
    }
    boolean byChangelog = changes.hasChangelog(commit);
    return CommitChanges.isOverwrite(commit, byChangelog)
        ? changes.difference(commit, changes.lowestLoggedLevel(commit), rows)
        : new StreamPlanner(table).eachAlone(changes.recordsOf(commit, byChangelog), rows);
  }

  /** Expired commits are no loss if the query leaves them out. */
  private long firstWanted(long first, long last) {
    Snapshot oldest = table.snapshots().earliest().orElse(null);
    if (oldest == null || first >= oldest.id() || first > last) {
      return first;
    } else if (mayMatch(first, oldest.id() - 1, null, Section.Commit.of(oldest).timestamp())) {
      throw refused(
          "its snapshots before %d have expired. Set 'startingVersion' to %<d or more."
              .formatted(oldest.id()));
    }
    return oldest.id();
  }

  private boolean mayMatch(long first, long last, @Nullable Value earliest, Value latest) {
    return filter.holds(
        test ->
            test.column().equals(MetadataFields.COMMIT_VERSION)
                ? test.domain().overlaps(Value.ofLong(first), Value.ofLong(last))
                : !test.column().equals(MetadataFields.COMMIT_TIMESTAMP)
                    || test.domain().overlaps(earliest, latest));
  }

  private Snapshot parent(long id) {
    return table
        .snapshots()
        .find(id)
        .orElseThrow(
            () ->
                refused(
                    "snapshot %d removed rows or files, and the one before it, which had them, has expired. Begin with snapshot %d."
                        .formatted(id + 1, id + 2)));
  }

  private MillraceException refused(String problem) {
    return new MillraceException(
        "Cannot read the changes of table %s: %s".formatted(table.name(), problem));
  }
}
