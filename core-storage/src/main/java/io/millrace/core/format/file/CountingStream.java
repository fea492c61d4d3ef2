package io.millrace.core.format.file;

import java.io.IOException;
import java.io.OutputStream;

/** Lends a stream to a library that would close it, and counts what the library writes. */
public final class CountingStream extends OutputStream {
  private final OutputStream out;
  private long count;

  public CountingStream(OutputStream out) {
    this.out = out;
  }

  public long count() {
    return count;
  }

  @Override
  public void write(int value) throws IOException {
    out.write(value);
    count++;
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    out.write(bytes, from, length);
    count += length;
  }
}
