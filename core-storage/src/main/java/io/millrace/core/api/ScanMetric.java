package io.millrace.core.api;

/**
 * What is counted of a scan: first by its planning, and from {@link #ROWS_READ} on by its tasks.
 */
public enum ScanMetric {
  FILES_READ("filesRead", "files read"),
  FILES_SKIPPED("filesSkipped", "files skipped"),
  ROWS_IN_SKIPPED_FILES("rowsInSkippedFiles", "rows in skipped files"),
  FILE_BYTES("fileBytes", "bytes in files read"),
  ROWS_READ("rowsRead", "rows read"),
  ROWS_SKIPPED("rowsSkipped", "rows skipped within files"),
  BYTES_READ("bytesRead", "bytes read"),
  BATCHES_READ("batchesRead", "log batches read"),
  BATCHES_SKIPPED("batchesSkipped", "log batches skipped"),
  BYTES_SKIPPED("bytesSkipped", "log bytes skipped");

  public final String key;
  public final String description;

  ScanMetric(String key, String description) {
    this.key = key;
    this.description = description;
  }
}
