package io.millrace.core.format.file;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;

/** A reused buffer that holds one range of a file, and keeps what the next range shares with it. */
public final class InputWindow {
  private final InputFile input;
  private byte[] buffer = new byte[0];
  private long start;
  private long end;

  public InputWindow(InputFile input) {
    this.input = input;
  }

  public boolean holds(long from, long to) {
    return from >= start && to <= end;
  }

  /**
   * The bytes {@code [from, to)} of the file, valid until the next call. If they must be fetched,
   * the same request brings those up to {@code readAheadTo}.
   */
  public ByteReader read(long from, long to, long readAheadTo) {
    if (!holds(from, to)) {
      fetch(from, Math.toIntExact(Math.max(to, readAheadTo) - from));
    }
    return new ByteReader(buffer, (int) (from - start), (int) (to - from));
  }

  private void fetch(long from, int length) {
    byte[] previous = buffer;
    if (length > buffer.length) {
      buffer = new byte[Math.max(length, length + length / 8)];
    }
    int kept = from >= start && from < end ? (int) (end - from) : 0;
    if (kept > 0) {
      System.arraycopy(previous, (int) (from - start), buffer, 0, kept);
    }
    input.read(from + kept, buffer, kept, length - kept);
    start = from;
    end = from + length;
  }
}
