package io.millrace.core.log;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A place where a log's history was cut off, after which snapshot ids and offsets were used again.
 * Each cut begins a history, and a stream's position names the one that it has read.
 *
 * @param name tells it from another with its id, which a restored copy may have lacked
 * @param snapshot the last commit that was kept, or -1 if no position outlasts the cut
 * @param offset the end of the log at that commit
 */
public record LogCut(long id, String name, long snapshot, long offset) {
  static final SideState<LogCut> NOTE =
      new SideState<>("log-cuts/cut-", LogCut.class, SideState.Keeping.BACKED_UP);

  /** The history of a log that has never been cut. */
  private static final LogCut NONE = new LogCut(0, "", 0, 0);

  public static LogCut latest(TableStore log) {
    return NOTE.in(log).last().orElse(NONE);
  }

  public static Optional<LogCut> find(TableStore log, long id) {
    return id == 0 ? Optional.of(NONE) : NOTE.in(log).find(id);
  }

  /** Records that only the commits up to one, or none, are left. */
  static void record(TableStore log, @Nullable Snapshot lastKept) {
    LogCut cut;
    do {
      cut =
          new LogCut(
              latest(log).id + 1,
              UUID.randomUUID().toString(),
              lastKept == null ? -1 : lastKept.id(),
              LogBounds.of(lastKept).end());
    } while (!NOTE.in(log).create(cut.id, cut));
  }
}
