package io.millrace.core.commit;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.core.MillraceException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.value.table.Operation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table holds of one application, from one snapshot on. That snapshot carries it as a
 * property.
 *
 * @param version the newest that the table has, or {@link #NONE}
 * @param origin the snapshot that wrote it, which a rollback may since have brought back
 * @param previous the snapshot of the receipt before, 0 if there is none, or {@link #UNKNOWN}
 * @param missing the later versions that the table has had and lost, in ascending order
 * @param isSure false if the table may hold versions between {@code version} and those
 */
record Receipt(
    String application,
    long snapshot,
    long version,
    long origin,
    long previous,
    String statement,
    List<Range> missing,
    boolean isSure) {
  static final String USER_PREFIX = "millrace-app:";
  static final long NONE = Long.MIN_VALUE;

  /** Of a commit without the property, whose writer kept only the newest receipt. */
  static final long UNKNOWN = -1;

  private static final String PROPERTY = "millrace.receipt.v1.";
  private static final int MAX_RANGES = 16;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Keeps the first ranges and the last, so that no snapshot grows with what was lost. */
  Receipt {
    List<Range> all = Range.merged(missing, version);
    missing =
        all.size() <= MAX_RANGES
            ? all
            : Stream.concat(all.stream().limit(MAX_RANGES - 1), Stream.of(all.get(all.size() - 1)))
                .toList();
  }

  static Receipt none(String application, long snapshot) {
    return new Receipt(application, snapshot, NONE, snapshot, 0, "", List.of(), true);
  }

  /** Empty if the commit leaves the application as it was. */
  static Optional<Receipt> in(Snapshot commit, String application) {
    if (!applicationsIn(commit).contains(application)) {
      return replaces(commit.commit().operation())
          ? Optional.of(none(application, commit.id()))
          : Optional.empty();
    }
    String json = commit.properties().get(PROPERTY + application);
    try {
      return Optional.of(
          json != null && commit.isByMillrace()
              ? JSON.readValue(json, Receipt.class)
              : new Receipt(
                  application,
                  commit.id(),
                  commit.commit().identifier(),
                  commit.id(),
                  UNKNOWN,
                  "",
                  List.of(),
                  true));
    } catch (JsonProcessingException e) {
      throw new MillraceException(
          "Cannot read what snapshot %d records of application '%s'. Use another application."
              .formatted(commit.id(), application),
          e);
    }
  }

  /** Those that a commit names. A replacement concerns all others too. */
  static List<String> applicationsIn(Snapshot commit) {
    List<String> named =
        commit.properties().keySet().stream()
            .filter(key -> key.startsWith(PROPERTY) && commit.isByMillrace())
            .map(key -> key.substring(PROPERTY.length()))
            .toList();
    String user = commit.commit().user();
    return named.isEmpty() && user.startsWith(USER_PREFIX)
        ? List.of(user.substring(USER_PREFIX.length()))
        : named;
  }

  /** Whether an operation, by its stored name, begins the table afresh. */
  static boolean replaces(@Nullable String operation) {
    return operation != null && operation.endsWith(Operation.REPLACE_TABLE_AS_SELECT.name());
  }

  /** The receipt that a transaction leaves, if it is committed as the given snapshot. */
  Receipt after(Transaction next, long id) {
    return new Receipt(
        application, id, next.version(), id, snapshot, next.statement(), missing, true);
  }

  /** The same state, as a later snapshot or another branch records it. */
  Receipt at(long id, long before, boolean staysSure) {
    return new Receipt(
        application, id, version, origin, before, statement, missing, isSure && staysSure);
  }

  Receipt lacking(Stream<Range> lost) {
    return new Receipt(
        application,
        snapshot,
        version,
        origin,
        previous,
        statement,
        Stream.concat(missing.stream(), lost).toList(),
        isSure);
  }

  /** The versions that it shows the table to have had. */
  Stream<Range> seen() {
    return Stream.concat(Stream.of(new Range(version, version)), missing.stream());
  }

  Map<String, String> toProperty() {
    return Map.of(PROPERTY + application, JSON.valueToTree(this).toString());
  }

  /** A copy of a snapshot that has this receipt beside the given properties. */
  Snapshot addedTo(Snapshot commit, Map<String, String> others) {
    Map<String, String> properties = new HashMap<>(others);
    properties.putAll(toProperty());
    Snapshot.Commit by = commit.commit();
    return new Snapshot(
        commit.id(),
        commit.uuid(),
        commit.schemaId(),
        commit.manifests(),
        new Snapshot.Commit(
            by.user(),
            by.identifier(),
            by.kind(),
            by.timeMillis(),
            by.operation(),
            Snapshot.MILLRACE),
        commit.counts(),
        commit.inherited(),
        properties);
  }

  /** Consecutive versions, both ends included. */
  record Range(long first, long last) {
    boolean contains(long version) {
      return first <= version && version <= last;
    }

    /** The versions above a bound, in ascending order and as few ranges as will do. */
    static List<Range> merged(List<Range> ranges, long bound) {
      List<Range> merged = new ArrayList<>();
      for (Range next :
          ranges.stream()
              .filter(each -> each.last > bound)
              .sorted(Comparator.comparingLong(Range::first))
              .toList()) {
        int end = merged.size() - 1;
        if (end >= 0 && next.first - 1 <= merged.get(end).last) {
          merged.set(
              end, new Range(merged.get(end).first, Math.max(merged.get(end).last, next.last)));
        } else {
          merged.add(new Range(Math.max(next.first, bound + 1), next.last));
        }
      }
      return merged;
    }
  }
}
