package io.millrace.core.io;

import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** One use of a remote store, whose client stays open until the lease is closed. */
final class Lease implements AutoCloseable {
  private final Storage storage;
  private final Runnable release;
  private final AtomicBoolean isClosed = new AtomicBoolean();

  Lease(Storage storage, Runnable release) {
    this.storage = storage;
    this.release = release;
  }

  Storage storage() {
    return storage;
  }

  /** Opens a file, whose closing ends the lease. */
  InputFile forInput(Function<Storage, InputFile> open) {
    return new LeasedInput(opened(open), this);
  }

  /** Creates a file, whose closing ends the lease. */
  OutputStream forOutput(Function<Storage, OutputStream> create) {
    return new LeasedOutput(opened(create), this);
  }

  @Override
  public void close() {
    if (!isClosed.getAndSet(true)) {
      release.run();
    }
  }

  private <T> T opened(Function<Storage, T> open) {
    try {
      return open.apply(storage);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private record LeasedInput(InputFile file, Lease lease) implements InputFile {
    @Override
    public Location location() {
      return file.location();
    }

    @Override
    public long length() {
      return file.length();
    }

    @Override
    public boolean isCostly() {
      return file.isCostly();
    }

    @Override
    public void read(long position, byte[] buffer, int offset, int length) {
      file.read(position, buffer, offset, length);
    }

    @Override
    public void close() {
      try (lease) {
        file.close();
      }
    }
  }

  private static final class LeasedOutput extends OutputStream {
    private final OutputStream file;
    private final Lease lease;

    LeasedOutput(OutputStream file, Lease lease) {
      this.file = file;
      this.lease = lease;
    }

    @Override
    public void write(int value) throws IOException {
      file.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
      file.write(bytes, offset, count);
    }

    @Override
    public void close() throws IOException {
      try (lease) {
        file.close();
      }
    }
  }
}
