package io.millrace.core.value;

/**
 * How values are held in memory. Every atomic type is stored so that the natural order of its
 * layout is the type's key order, so sorting, merging, statistics and filters need no knowledge of
 * types. {@link Encodings} has the conversions.
 */
public enum Layout {
  /** A signed 64-bit number. */
  LONG,
  /** A string of unsigned bytes. */
  BYTES,
  /** A list of elements. A map is a list of key-value structs. */
  LIST,
  /** A fixed set of members. */
  STRUCT
}
