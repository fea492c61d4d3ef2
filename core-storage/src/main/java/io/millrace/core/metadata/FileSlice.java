package io.millrace.core.metadata;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;

/** Some consecutive bytes of a file, as a file. */
record FileSlice(InputFile whole, long start, long length) implements InputFile {
  @Override
  public Location location() {
    return whole.location();
  }

  @Override
  public boolean isCostly() {
    return whole.isCostly();
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int count) {
    if (position < 0 || position > length - count) {
      throw StorageException.damaged(
          location(), "its piece at byte %d refers to bytes outside itself".formatted(start));
    }
    whole.read(start + position, buffer, offset, count);
  }

  @Override
  public void close() {
    whole.close();
  }
}
