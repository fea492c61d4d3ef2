package io.millrace.core.commit;

import io.millrace.core.metadata.Snapshot;
import org.jspecify.annotations.Nullable;

/** A change that depends on the snapshot that it is made to. */
@FunctionalInterface
public interface Proposal {
  /**
   * Called for each attempt to commit, with the newest snapshot, or null before the first. Throws
   * {@link CommitConflictException} if the change no longer makes sense.
   */
  Change on(@Nullable Snapshot base);
}
