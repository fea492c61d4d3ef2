package io.millrace.core.maintenance;

import io.millrace.core.store.SideState;
import java.time.Duration;
import java.util.Optional;

/** When some check of a branch was last made. It is stored, since a job ends before the next. */
public record LastCheck() {
  public static SideState<LastCheck> named(String name) {
    return new SideState<>(name, LastCheck.class, SideState.Keeping.DISPENSABLE);
  }

  /** By the time of its file; empty before the first check. */
  public static Optional<Duration> age(SideState.Notes<LastCheck> note, long nowMillis) {
    return note.storage()
        .status(note.file(""))
        .map(file -> Duration.ofMillis(Math.max(0, nowMillis - file.modifiedMillis())));
  }
}
