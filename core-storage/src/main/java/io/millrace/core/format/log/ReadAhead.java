package io.millrace.core.format.log;

import io.millrace.core.format.file.InputWindow;
import io.millrace.core.io.codec.ByteReader;
import org.roaringbitmap.RoaringBitmap;

/** Fetches whole batches, and with each the wanted ones that directly follow it. */
public final class ReadAhead {
  private static final int MAX_BYTES = 4 << 20;

  private final LogFile file;
  private final RoaringBitmap rows;
  private final InputWindow window;

  public ReadAhead(LogFile file, RoaringBitmap rows) {
    this.file = file;
    this.rows = rows;
    window = new InputWindow(file.input());
  }

  public boolean holds(int batch) {
    return window.holds(file.position(batch), file.position(batch + 1));
  }

  /** The bytes of a batch. Those of earlier batches may be overwritten. */
  public ByteReader fetch(int batch) {
    long position = file.position(batch);
    int next = batch + 1;
    // The batches of a costly file are requested ahead, and come from memory.
    while (!holds(batch)
        && !file.input().isCostly()
        && next < file.batches().size()
        && file.position(next + 1) - position <= MAX_BYTES
        && file.batches().holdsAny(next, rows)) {
      next++;
    }
    return window.read(position, file.position(batch + 1), file.position(next));
  }
}
