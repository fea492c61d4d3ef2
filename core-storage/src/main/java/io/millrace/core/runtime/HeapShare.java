package io.millrace.core.runtime;

/**
 * All that the engine may hold of a process's heap, in percent. Tasks use the first three and the
 * driver the next two, so only a local session can reach the sum, which is 60.
 */
public enum HeapShare {
  /** Rows that wait to be sorted and written. */
  WRITE_BUFFERS(20),
  /** The open runs of a rewrite. */
  MERGE(15),
  /** Bytes that are fetched ahead from costly stores. */
  PREFETCH(8),
  MANIFEST_CACHE(10),
  /** Entries that are decoded ahead of a planner. */
  MANIFEST_READ_AHEAD(5),
  /** The indexes of remote log files. */
  LOG_INDEX_CACHE(2);

  private final long bytes;

  HeapShare(int percent) {
    bytes = Runtime.getRuntime().maxMemory() / 100 * percent;
  }

  /** For the whole process; see {@link TaskContext#memoryFor} for one task. */
  public long bytes() {
    return bytes;
  }
}
