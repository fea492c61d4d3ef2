package io.millrace.core.stream;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.scan.plan.ScanPlan;
import io.millrace.core.value.predicate.Predicate;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** How a stream moves through one kind of table. */
interface StreamCursor {
  /** The position of this kind for the place between, or in, snapshots that is found. */
  Position locate(Supplier<Position> place);

  /**
   * Moves on by at most one commit, or what is read in place of several, as far as the budget goes.
   * Empty if there is nothing more.
   *
   * @param limit the end of the last commit to read, if there is a last
   */
  Optional<Position> step(Position from, Budget budget, @Nullable Position limit);

  /** Drops what it has learnt of the table before a position. */
  default void forgetBefore(Position position) {}

  /** Throws if the stream should have stopped between two positions. */
  default void recheck(Position from, Position to) {}

  /** The end of a commit, as seen from a position before it. */
  Position endOf(Snapshot commit, Position from);

  ScanPlan plan(Position from, Position to, Predicate filter, int parallelism);
}
