package io.millrace.core.scan.fold;

/** What one record does to the columns that share its ordering columns. Codes for byte arrays. */
final class RecordEffect {
  /** Nothing. */
  static final byte IGNORED = 0;

  /** An addition that is at least as new as the row. */
  static final byte ADDS = 1;

  /** An addition whose ordering columns are behind the row's. */
  static final byte ADDS_STALE = 2;

  static final byte RETRACTS = 3;
  static final byte RETRACTS_STALE = 4;

  /** The record's values become the row's: it is the key's only record, or it removes the row. */
  static final byte REPLACES = 5;

  /** A flag: the record's values seed the row before its effect applies. */
  static final byte SEEDS = 8;

  private RecordEffect() {}
}
