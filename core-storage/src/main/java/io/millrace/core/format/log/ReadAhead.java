package io.millrace.core.format.log;

import org.roaringbitmap.RoaringBitmap;

/** Fetches whole batches, and with each the wanted ones that directly follow it. */
public final class ReadAhead {
  private static final int MAX_BYTES = 4 << 20;

  private final LogFile file;
  private final RoaringBitmap rows;
  private byte[] bytes = new byte[0];
  private int first;
  private int end;

  public ReadAhead(LogFile file, RoaringBitmap rows) {
    this.file = file;
    this.rows = rows;
  }

  public boolean holds(int batch) {
    return batch >= first && batch < end;
  }

  /** Gives the start of a batch in {@link #bytes}. Earlier batches may be overwritten. */
  public int fetch(int batch) {
    if (!holds(batch)) {
      long position = file.position(batch);
      int next = batch + 1;
      // The batches of a costly file are requested ahead, and come from memory.
      while (!file.input().isCostly()
          && next < file.batchCount()
          && file.position(next + 1) - position <= MAX_BYTES
          && file.holdsAny(next, rows)) {
        next++;
      }
      int length = (int) (file.position(next) - position);
      if (bytes.length < length) {
        bytes = new byte[length > MAX_BYTES / 2 ? Math.max(length, MAX_BYTES) : length];
      }
      end = 0;
      file.input().read(position, bytes, 0, length);
      first = batch;
      end = next;
    }
    return (int) (file.position(batch) - file.position(first));
  }

  public byte[] bytes() {
    return bytes;
  }
}
