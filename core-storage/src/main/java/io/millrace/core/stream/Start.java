package io.millrace.core.stream;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.options.Option;
import io.millrace.core.options.Options;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.options.TimeTravelOptions;
import io.millrace.core.store.ConsumerStore;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds where a new stream begins. */
record Start(Commits commits, Options options) {
  /** Where a consumer of the table stands. */
  Position resuming(ConsumerStore.Progress progress) {
    return progress.needsState()
        ? commits.before(commits.stateAt(progress.nextSnapshot()), true)
        : changesFrom(progress.nextSnapshot());
  }

  /** Where the options say. */
  Position byMode() {
    Optional<Long> id = options.find(TimeTravelOptions.SNAPSHOT_ID);
    Optional<Long> time =
        options
            .find(TimeTravelOptions.TIMESTAMP_MILLIS)
            .or(
                () ->
                    options
                        .find(TimeTravelOptions.TIMESTAMP)
                        .map(local -> TimeTravelOptions.toMillis(local, options)));
    StreamOptions.Mode mode = StreamOptions.mode(options);
    if (mode == StreamOptions.Mode.DEFAULT) {
      mode =
          id.isPresent()
              ? StreamOptions.Mode.FROM_SNAPSHOT
              : time.isPresent()
                  ? StreamOptions.Mode.FROM_TIMESTAMP
                  : StreamOptions.Mode.LATEST_FULL;
    }
    requireOnly(
        switch (mode) {
          case FROM_SNAPSHOT, FROM_SNAPSHOT_FULL -> List.of(TimeTravelOptions.SNAPSHOT_ID);
          case FROM_TIMESTAMP ->
              List.of(TimeTravelOptions.TIMESTAMP_MILLIS, TimeTravelOptions.TIMESTAMP);
          default -> List.of();
        });
    return switch (mode) {
      case DEFAULT, FULL, LATEST_FULL -> stateOf(commits.latest());
      case LATEST -> endOf(commits.latest());
      case COMPACTED_FULL -> stateOf(commits.latest().map(this::lastCompaction));
      case FROM_SNAPSHOT -> changesFrom(id.orElseThrow());
      case FROM_SNAPSHOT_FULL -> commits.before(commits.stateAt(id.orElseThrow()), true);
      case FROM_TIMESTAMP -> changesSince(time.orElseThrow());
    };
  }

  /**
   * Exactly one of the options that the mode takes must be set, and no other that names a version.
   */
  private void requireOnly(List<Option<?>> taken) {
    List<Option<?>> given =
        TimeTravelOptions.ALL.stream()
            .filter(
                option ->
                    StreamOptions.isOfStart(option.key()) && options.text(option.key()).isPresent())
            .toList();
    if (!taken.containsAll(given) || given.size() != Math.min(1, taken.size())) {
      throw commits.stopped(
          "its 'scan.mode' does not go with the options %s"
              .formatted(given.stream().map(Option::key).toList()),
          "Set 'scan.snapshot-id' for from-snapshot and from-snapshot-full, 'scan.timestamp-millis' or 'scan.timestamp' for from-timestamp, and no version otherwise.");
    }
  }

  private Position stateOf(Optional<Snapshot> snapshot) {
    return snapshot
        .map(present -> commits.before(present, true))
        .orElseGet(commits::beforeAnyCommit);
  }

  private Position endOf(Optional<Snapshot> snapshot) {
    return snapshot.map(commits::endOf).orElseGet(commits::beforeAnyCommit);
  }

  private Position changesFrom(long id) {
    Position end = endOf(commits.latest());
    return Math.max(1, id) == end.nextSnapshot()
        ? end
        : commits.before(commits.changesOf(Math.max(1, id)), false);
  }

  private Position changesSince(long millis) {
    if (millis > System.currentTimeMillis()) {
      throw commits.stopped(
          "its start, %s, lies in the future".formatted(Instant.ofEpochMilli(millis)),
          "Use an earlier time, or 'scan.mode' = 'latest'.");
    }
    Optional<Snapshot> earliest = commits.earliest();
    if (earliest.isEmpty()) {
      return commits.beforeAnyCommit();
    }
    long from = earliest.get().id();
    for (long to = endOf(commits.latest()).nextSnapshot(); from < to; ) {
      long middle = (from + to) >>> 1;
      if (commits.find(middle).filter(probe -> probe.commit().timeMillis() >= millis).isPresent()) {
        to = middle;
      } else {
        from = middle + 1;
      }
    }
    // The changes that outlive their snapshots may have gaps, so this is not only for the earliest.
    if (from > 1
        && commits.find(from - 1).isEmpty()
        && commits.changesOf(from).commit().timeMillis() > millis) {
      throw commits.stopped(
          "commits since %s may have expired, for snapshot %d is later and the one before it is gone"
              .formatted(Instant.ofEpochMilli(millis), from),
          "Set 'scan.snapshot-id' to begin there, or read the whole table first with 'scan.mode' = 'latest-full'.");
    }
    return changesFrom(from);
  }

  private Snapshot lastCompaction(Snapshot latest) {
    return Stream.iterate(
            Optional.of(latest),
            Optional::isPresent,
            each -> commits.findState(each.orElseThrow().id() - 1))
        .flatMap(Optional::stream)
        .filter(each -> each.commit().kind() == Snapshot.Kind.COMPACT)
        .findFirst()
        .orElse(latest);
  }
}
