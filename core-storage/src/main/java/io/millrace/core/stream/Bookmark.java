package io.millrace.core.stream;

import io.millrace.core.options.Options;
import io.millrace.core.options.StreamOptions;
import io.millrace.core.store.ConsumerStore;
import io.millrace.core.store.TableStore;
import io.millrace.core.value.table.StreamCheckpoint;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a stream's place in its table, so that expiry does not overtake it. */
interface Bookmark {
  Bookmark NONE = new Bookmark() {};

  /**
   * The named consumer if the options have one, or else the hold of a checkpoint.
   *
   * @param outlivesSnapshots whether the stream can do without them, and so holds only if asked to
   */
  static Bookmark of(
      TableStore table,
      Options options,
      @Nullable StreamCheckpoint checkpoint,
      boolean outlivesSnapshots) {
    Optional<String> consumer = options.find(StreamOptions.CONSUMER);
    if (consumer.isPresent()) {
      return new NamedConsumer(table, consumer.get().strip(), options);
    }
    return checkpoint == null
            || (outlivesSnapshots && options.find(StreamOptions.HOLD_TIME).isEmpty())
        ? NONE
        : AutomaticHold.of(table, options, checkpoint);
  }

  /** Where a new stream goes on, in place of the start that its options give. */
  default Optional<ConsumerStore.Progress> resumption(Options ofQuery) {
    return Optional.empty();
  }

  /** Lets go of what lies before a position. */
  default void moveTo(Position position) {}

  /** Says that the stream runs, and has been able to read on from a position. Mostly free. */
  default void keepAlive(Position position) {}

  /** Ends a run. */
  default void close() {}
}
