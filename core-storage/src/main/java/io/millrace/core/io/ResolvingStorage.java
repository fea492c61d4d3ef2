package io.millrace.core.io;

import io.millrace.core.value.Location;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Function;

/** Reaches each location by its scheme. It holds only settings, so tasks can carry it. */
public record ResolvingStorage(StoreSettings settings) implements ForwardingStorage {
  /** With no settings but those of Hadoop's site files. */
  public static final Storage DEFAULT = new ResolvingStorage(StoreSettings.NONE);

  private static final Storage LOCAL = new LocalStorage(true);

  @Override
  public <T> T forward(Location location, Function<Storage, T> call) {
    if (!isCostly(location)) {
      return call.apply(LOCAL);
    }
    try (Connections.Lease lease = Connections.to(location, settings)) {
      return call.apply(lease.storage());
    }
  }

  @Override
  public boolean isCostly(Location location) {
    return !location.scheme().equals("file");
  }

  @Override
  public InputFile open(Location file) {
    return isCostly(file)
        ? open(file, status(file).orElseThrow(() -> StorageException.missing(file)).length())
        : LOCAL.open(file);
  }

  /** The store's client stays open as long as the file. */
  @Override
  public InputFile open(Location file, long length) {
    if (!isCostly(file)) {
      return LOCAL.open(file, length);
    }
    Connections.Lease lease = Connections.to(file, settings);
    InputFile input = lease.open(store -> store.open(file, length));
    return new OpenFile(file, length, true, input::read, () -> lease.closeAfter(input::close));
  }

  @Override
  public OutputStream create(Location file) {
    if (!isCostly(file)) {
      return LOCAL.create(file);
    }
    Connections.Lease lease = Connections.to(file, settings);
    return new FilterOutputStream(lease.open(store -> store.create(file))) {
      @Override
      public void write(byte[] bytes, int offset, int count) throws IOException {
        out.write(bytes, offset, count);
      }

      // A remote file is whole only once it is closed, so this would cost a request for nothing.
      @Override
      public void flush() {}

      @Override
      public void close() throws IOException {
        lease.closeAfter(out);
      }
    };
  }
}
