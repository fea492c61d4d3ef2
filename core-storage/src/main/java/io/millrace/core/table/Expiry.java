package io.millrace.core.table;

/** Removes old snapshots of one table, and the files that only they use. */
public record Expiry(Table table) {
  void afterCommit() {}
}
