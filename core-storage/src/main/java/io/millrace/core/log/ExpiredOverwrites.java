package io.millrace.core.log;

import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.MissingFiles;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import java.util.List;

/**
 * Keeps what streams must know of a log's overwrites, from their expiry until the TTL passes them.
 */
public record ExpiredOverwrites(TableStore log) {
  static final SideState<LogOverwrite> NOTE =
      new SideState<>("log-overwrites/overwrite-", LogOverwrite.class, SideState.Keeping.BACKED_UP);

  /** Those whose snapshot ids lie strictly between two, in order. */
  public List<LogOverwrite> between(long after, long before) {
    return notes().ids().stream()
        .filter(id -> id > after && id < before)
        .flatMap(id -> notes().find(id).stream())
        .toList();
  }

  /** Comes before the snapshot is deleted. */
  void remember(Snapshot expiring) {
    if (!LogOverwrite.isOne(expiring)) {
      // A commit that had this id before may have left one.
      notes().delete(expiring.id());
      return;
    }
    // If the manifests are gone, another process has expired it, and has been here.
    MissingFiles.retrying(
        () ->
            log.snapshots()
                .find(expiring.id())
                .ifPresent(
                    found -> notes().put(found.id(), LogOverwrite.of(found, log.manifests()))));
  }

  /** Forgets those before which the TTL stops any stream. */
  void forgetPassed() {
    long start = LogBounds.of(log.snapshots().earliest().orElse(null)).start();
    if (start > 0) {
      notes().ids().stream()
          .takeWhile(id -> notes().find(id).map(each -> each.to() < start).orElse(true))
          .forEach(notes()::delete);
    }
  }

  private SideState.Notes<LogOverwrite> notes() {
    return NOTE.in(log);
  }
}
