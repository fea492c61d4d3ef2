package io.millrace.core.format.parquet.write;

import io.millrace.core.format.file.ByteSink;

/** Working memory that the columns of a file share, since only one is encoded at a time. */
final class Scratch {
  private final ByteSink page = new ByteSink();
  private final ByteSink trial = new ByteSink();
  private int[] ints = new int[0];

  /** The emptied buffer for the page being encoded. */
  ByteSink emptyPage() {
    page.truncate(0);
    return page;
  }

  /** The emptied buffer for trying an encoding out. */
  ByteSink emptyTrial() {
    trial.truncate(0);
    return trial;
  }

  /** At least {@code count} numbers, of any content. */
  int[] ints(int count) {
    if (ints.length < count) {
      ints = new int[Math.max(count, 2 * ints.length)];
    }
    return ints;
  }
}
