package io.millrace.core.runtime;

/**
 * What the engine may hold of a process's heap outside any task, in percent. A task takes its
 * memory by {@link Reservation}.
 */
public enum HeapShare {
  /** Takes the place of a task's memory, on a thread that runs none. */
  LOCAL_WORK(20),

  MANIFEST_CACHE(10),
  /** Entries that are decoded ahead of a planner. */
  MANIFEST_READ_AHEAD(5),
  /** The indexes of remote log files. */
  LOG_INDEX_CACHE(2),
  /** Blocks of the hash indexes of dynamic buckets. */
  HASH_INDEX_CACHE(2);

  private final long bytes;

  HeapShare(int percent) {
    bytes = Runtime.getRuntime().maxMemory() / 100 * percent;
  }

  public long bytes() {
    return bytes;
  }
}
