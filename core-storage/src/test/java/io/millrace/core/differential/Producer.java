package io.millrace.core.differential;

/** What writes a drawn table's changelog. */
enum Producer {
  NONE,
  INPUT,
  LOOKUP,
  FULL_COMPACTION
}
