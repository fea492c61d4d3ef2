package io.millrace.core.format.file;

import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.vector.Batch;
import java.util.List;

/** Writes one data file from batches, holding at most a row group in memory. */
public interface DataFileWriter extends AutoCloseable {
  /** Appends rows. The writer keeps no reference to the batch. */
  void write(Batch batch);

  /**
   * Appends all rows of a file of the same columns without decoding them. The source must be as its
   * format opened it, and stays open.
   *
   * @return false, with nothing written, if that is impossible or worse than writing the rows anew
   */
  default boolean copyAll(DataFileReader source) {
    return false;
  }

  /** About how long the file would be if it were finished now. */
  long estimatedLength();

  /** Completes the file and closes the stream. */
  Summary finish();

  /** Releases the stream and buffers. An unfinished file is left for the caller to delete. */
  @Override
  void close();

  /**
   * A finished file.
   *
   * @param stats for each column its null count and exact bounds in key order, where NaN is the
   *     greatest number; {@link ColumnStats#UNKNOWN} for a nested column
   */
  record Summary(long length, List<ColumnStats> stats) {}
}
