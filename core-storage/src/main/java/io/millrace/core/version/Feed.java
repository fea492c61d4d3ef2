package io.millrace.core.version;

/** What a reader of a table's commits is given of each. */
public enum Feed {
  /** The rows that were inserted, and the new versions of those that were updated. */
  NEW_ROWS,
  /** Every change, which a table that keeps a changelog gives from there. */
  AUDIT_LOG,
  /** Exactly the difference between the commit's snapshot and the one before. */
  CHANGES
}
