package io.millrace.core.format.file;

/** What the readers of one task fetched and left out of log files. Not thread-safe. */
public final class BatchCounts {
  private long read;
  private long skipped;
  private long bytesSkipped;

  /** Record batches of which any buffer was fetched. */
  public long read() {
    return read;
  }

  /** Record batches that their statistics ruled out. */
  public long skipped() {
    return skipped;
  }

  /** The stored bytes of those, and of the unwanted columns of the batches read. */
  public long bytesSkipped() {
    return bytesSkipped;
  }

  public void add(long batchesRead, long batchesSkipped, long bytes) {
    read += batchesRead;
    skipped += batchesSkipped;
    bytesSkipped += bytes;
  }
}
