package io.millrace.core.io;

import io.millrace.core.value.Location;
import java.io.Closeable;
import java.io.IOException;

/** An open file of any store. */
record OpenFile(Location location, long length, boolean isCostly, Source source, Closeable handle)
    implements InputFile {
  @Override
  public void read(long position, byte[] buffer, int offset, int count) {
    Calls.run("read", location, () -> source.read(position, buffer, offset, count));
  }

  @Override
  public void close() {
    Calls.run("close", location, handle::close);
  }

  /** Reads exactly the range, or fails. */
  interface Source {
    void read(long position, byte[] buffer, int offset, int count) throws IOException;
  }
}
