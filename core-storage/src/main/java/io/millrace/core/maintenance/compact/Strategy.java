package io.millrace.core.maintenance.compact;

/** How far a compaction goes. */
public enum Strategy {
  /** What the table's options ask of a writer. */
  AFTER_WRITE,
  /** Only what has piled up. */
  MINOR,
  /**
   * One run for each bucket of a key table; no small or partly deleted files in an append table.
   */
  FULL
}
