package io.millrace.core.stream;

import io.millrace.core.metadata.DataFile;
import io.millrace.core.options.Options;
import io.millrace.core.options.StreamOptions;
import java.util.List;
import java.util.stream.Stream;

/** What one micro-batch may still take. Its first piece is taken whatever its size. */
final class Budget {
  private final long maxFiles;
  private final long maxBytes;
  private final long maxRows;
  private final boolean isCounted;
  private long files;
  private long bytes;
  private long rows;
  private boolean isSpent;

  Budget(Options limits) {
    maxFiles = limits.find(StreamOptions.MAX_FILES).map(Long::valueOf).orElse(Long.MAX_VALUE);
    maxBytes = limits.find(StreamOptions.MAX_BYTES).orElse(Long.MAX_VALUE);
    maxRows = limits.find(StreamOptions.MAX_ROWS).map(Long::valueOf).orElse(Long.MAX_VALUE);
    isCounted =
        Stream.of(
                StreamOptions.MAX_FILES,
                StreamOptions.MAX_BYTES,
                StreamOptions.MAX_ROWS,
                StreamOptions.MIN_ROWS)
            .anyMatch(option -> limits.find(option).isPresent());
  }

  /** False if there is no limit, so that pieces need not be listed. */
  boolean isCounted() {
    return isCounted;
  }

  /** Takes a piece if it fits. Once one has not, the budget is spent. */
  boolean admits(List<DataFile> piece) {
    long newFiles = files + piece.size();
    long newBytes = bytes + piece.stream().mapToLong(DataFile::length).sum();
    long newRows = rows + piece.stream().mapToLong(DataFile::rowCount).sum();
    isSpent |= files > 0 && (newFiles > maxFiles || newBytes > maxBytes || newRows > maxRows);
    if (!isSpent) {
      files = newFiles;
      bytes = newBytes;
      rows = newRows;
    }
    return !isSpent;
  }

  long rows() {
    return rows;
  }
}
