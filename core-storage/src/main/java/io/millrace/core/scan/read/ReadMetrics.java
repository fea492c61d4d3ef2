package io.millrace.core.scan.read;

import io.millrace.core.format.file.BatchCounts;
import io.millrace.core.io.InputFile;
import io.millrace.core.value.Location;
import java.util.concurrent.atomic.LongAdder;

/** What one task has read so far. Not thread-safe. */
public final class ReadMetrics {
  private final BatchCounts batches = new BatchCounts();
  private long rowsRead;
  private long rowsSkipped;
  // Costly files are read on other threads.
  private final LongAdder bytesRead = new LongAdder();

  /** Rows returned. */
  public long rowsRead() {
    return rowsRead;
  }

  /** Rows of the opened files that a filter ruled out or a merge found superseded. */
  public long rowsSkipped() {
    return rowsSkipped;
  }

  /** All that was fetched, with what a costly store sent ahead or between wanted ranges. */
  public long bytesRead() {
    return bytesRead.sum();
  }

  /** What was fetched and skipped of log files. */
  public BatchCounts batches() {
    return batches;
  }

  void addRowsRead(long count) {
    rowsRead += count;
  }

  void addRowsSkipped(long count) {
    rowsSkipped += count;
  }

  /** A view of a file whose reads are counted here. */
  InputFile counting(InputFile file) {
    return new InputFile() {
      @Override
      public Location location() {
        return file.location();
      }

      @Override
      public long length() {
        return file.length();
      }

      @Override
      public void read(long position, byte[] buffer, int offset, int length) {
        file.read(position, buffer, offset, length);
        bytesRead.add(length);
      }

      @Override
      public boolean isCostly() {
        return file.isCostly();
      }

      @Override
      public void close() {
        file.close();
      }
    };
  }
}
