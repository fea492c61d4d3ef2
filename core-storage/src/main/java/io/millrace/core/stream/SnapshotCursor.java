package io.millrace.core.stream;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.runtime.TaskRunner;
import io.millrace.core.scan.plan.BatchPacker;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.scan.plan.Section;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.table.MetadataFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Follows a table snapshot by snapshot, and through each by the pieces of its {@link Pieces}. */
final class SnapshotCursor implements StreamCursor {
  private final Commits commits;
  private final SnapshotChanges readings;
  private final BatchPacker packer;
  private final boolean hasKey;
  private final TaskRunner runner;
  // By the position at their beginning, the snapshots that the stream has met and not yet left.
  private final Map<Position, Pieces> known = new HashMap<>();

  SnapshotCursor(
      Commits commits,
      SnapshotChanges readings,
      BatchPacker packer,
      boolean hasKey,
      TaskRunner runner) {
    this.commits = commits;
    this.readings = readings;
    this.packer = packer;
    this.hasKey = hasKey;
    this.runner = runner;
  }

  @Override
  public Position locate(Supplier<Position> place) {
    return place.get();
  }

  @Override
  public void forgetBefore(Position position) {
    known.keySet().removeIf(begin -> begin.snapshot() < position.nextSnapshot());
  }

  @Override
  public Optional<Position> step(Position from, Budget budget, @Nullable Position limit) {
    readings.requireFitting(from);
    if (!from.isComplete()) {
      Snapshot snapshot = commits.at(from);
      Supplier<Pieces> pieces = reading(from, snapshot);
      if (!from.isFull()) {
        readings.requireShowable(snapshot, from.isExact(), pieces);
      }
      return Optional.of(take(from, budget, pieces));
    }
    return commits
        .after(from)
        .filter(commit -> limit == null || commit.id() <= limit.snapshot())
        .map(
            commit -> {
              Position begin = commits.before(commit, false).exact(from.isExact());
              Supplier<Pieces> pieces = reading(begin, commit);
              readings.requireShowable(commit, from.isExact(), pieces);
              Position end = take(begin, budget, pieces);
              return end.equals(begin) ? from : end;
            });
  }

  @Override
  public void recheck(Position from, Position to) {
    for (long id = from.isFull() ? from.snapshot() + 1 : from.nextSnapshot();
        id <= to.snapshot();
        id++) {
      Snapshot commit = commits.changesOf(id);
      readings.requireShowable(
          commit,
          from.isExact(),
          reading(commits.before(commit, false).exact(from.isExact()), commit));
    }
  }

  @Override
  public Position endOf(Snapshot commit, Position from) {
    return commits.endOf(commit).exact(from.isExact());
  }

  @Override
  public ScanPlan plan(Position from, Position to, Predicate filter, int parallelism) {
    Snapshot last = commits.at(to);
    Predicate rows = MetadataFields.ofStoredColumns(filter);
    if (to.isFull() && from.pieces() == 0 && to.isComplete()) {
      return readings.planState(last, to.isExact(), rows, parallelism, runner);
    }
    List<Section> sections = new ArrayList<>();
    for (long id = from.nextSnapshot(); id <= to.snapshot(); id++) {
      Snapshot snapshot =
          id == to.snapshot()
              ? last
              : id == from.snapshot() ? commits.at(from) : commits.changesOf(id);
      Pieces reading =
          reading(
                  id == from.snapshot()
                      ? from
                      : commits.before(snapshot, false).exact(from.isExact()),
                  snapshot)
              .get();
      int first = id == from.snapshot() ? from.pieces() : 0;
      int end = id == to.snapshot() && !to.isComplete() ? to.pieces() : reading.pieceCount();
      sections.addAll(
          reading.sections(
              Math.min(first, reading.pieceCount()), Math.min(end, reading.pieceCount()), rows));
    }
    return hasKey && !to.isFull()
        ? packer.byKey(sections, parallelism)
        : packer.asGiven(sections, parallelism);
  }

  private static Position take(Position from, Budget budget, Supplier<Pieces> source) {
    if (!budget.isCounted()) {
      return from.after(Position.ALL);
    }
    Pieces reading = source.get();
    int done = from.pieces();
    while (done < reading.pieceCount() && budget.admits(reading.piece(done))) {
      done++;
    }
    return from.after(done < reading.pieceCount() ? done : Position.ALL);
  }

  private Supplier<Pieces> reading(Position within, Snapshot snapshot) {
    return () ->
        known.computeIfAbsent(
            within.after(0),
            unknown ->
                within.isFull()
                    ? readings.state(snapshot, within.isExact(), runner)
                    : readings.changes(snapshot, within.isExact()));
  }
}
