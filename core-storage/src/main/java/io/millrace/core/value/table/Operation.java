package io.millrace.core.value.table;

/** The statement behind a commit, by the names that the format allows. */
public enum Operation {
  WRITE,
  OVERWRITE,
  DELETE,
  TRUNCATE,
  UPDATE,
  MERGE,
  CREATE_TABLE_AS_SELECT,
  REPLACE_TABLE_AS_SELECT,
  CREATE_OR_REPLACE_TABLE_AS_SELECT,
  /** An insert or upsert whose query has read the same table. */
  WRITE_AFTER_READ,
  RESCALE,
  ROLLBACK,
  FAST_FORWARD,
  /** The removal of log files that have outlived their TTL. */
  RETENTION;

  /** The format has no name for the last five. */
  public String storedName() {
    return switch (this) {
      case RESCALE, ROLLBACK, FAST_FORWARD -> OVERWRITE.name();
      case WRITE_AFTER_READ -> WRITE.name();
      case RETENTION -> DELETE.name();
      default -> name();
    };
  }
}
