package io.millrace.benchmarks.kernels;

import io.millrace.core.io.InputFile;
import io.millrace.core.value.Location;

/** A file whose reads cost one copy, as those from a warm page cache do. */
final class MemoryFile implements InputFile {
  static final Location LOCATION = new Location("/memory.parquet");

  private final byte[] bytes;

  MemoryFile(byte[] bytes) {
    this.bytes = bytes;
  }

  @Override
  public Location location() {
    return LOCATION;
  }

  @Override
  public long length() {
    return bytes.length;
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int length) {
    System.arraycopy(bytes, Math.toIntExact(position), buffer, offset, length);
  }

  @Override
  public void close() {}
}
