package io.millrace.core.version;

import io.millrace.core.metadata.Snapshot;
import org.jspecify.annotations.Nullable;

/** Which records of a table a read is about, given the snapshot that it reads or ends at. */
public sealed interface Records {
  Records STATE = new State();

  /** The table's rows: every live file, merged. */
  record State() implements Records {
    @Override
    public String toString() {
      return "state";
    }
  }

  /** A key table's files on the top level: each bucket as of its last full compaction. */
  record TopLevel() implements Records {
    @Override
    public String toString() {
      return "top level";
    }
  }

  /** What each commit after a snapshot changed. */
  record Changes(long after, Feed feed) implements Records {
    @Override
    public String toString() {
      return "changes after snapshot " + after;
    }
  }

  /** Every record, unmerged, of the files that the appends after a snapshot added. */
  record Delta(long after) implements Records {
    @Override
    public String toString() {
      return "delta after snapshot " + after;
    }
  }

  /** Every record of the changelog files that were committed after a snapshot. */
  record Changelog(long after) implements Records {
    @Override
    public String toString() {
      return "changelog after snapshot " + after;
    }
  }

  /**
   * The rows that an earlier state lacks or holds with other values. Its retractions are the rows
   * of that state whose keys are gone.
   *
   * @param baseline null for the empty table before the first commit
   */
  record Diff(@Nullable Snapshot baseline) implements Records {
    @Override
    public String toString() {
      return "difference from snapshot " + (baseline == null ? 0 : baseline.id());
    }
  }
}
