package io.millrace.core.differential;

/**
 * How a drawn table merges.
 *
 * @param descending whether the smaller sequence field is the newer
 * @param scheduled whether records are merged only once for each commit and in the history's full
 *     compactions, as in the model. Otherwise only rules that are associative are drawn.
 */
record Rules(Engine engine, Retractions retractions, boolean descending, boolean scheduled) {
  enum Engine {
    APPEND,
    DEDUPLICATE,
    FIRST_ROW,
    PARTIAL_UPDATE,
    AGGREGATION
  }

  enum Retractions {
    NONE,
    /** By {@code ignore-delete}. */
    IGNORED,
    /** They go through the engine. */
    APPLIED,
    /** {@code -D} removes the row of a table that combines records. */
    REMOVING
  }
}
