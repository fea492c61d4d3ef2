package io.millrace.core.tier.remote;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.StorageException;
import io.millrace.core.value.Location;
import java.util.function.Function;

/** A log file that is read from the hot tier for as long as it is there. Thread-safe. */
final class TieredFile implements InputFile {
  private final TieredStorage storage;
  private final Function<Location, InputFile> opener;
  // It stays open after a move, since other threads may still be reading it.
  private final InputFile hot;
  private volatile InputFile current;
  private boolean isClosed;

  private TieredFile(TieredStorage storage, Function<Location, InputFile> opener, InputFile hot) {
    this.storage = storage;
    this.opener = opener;
    this.hot = hot;
    current = hot;
  }

  static InputFile open(
      TieredStorage storage, Location file, Function<Location, InputFile> opener) {
    try {
      return new TieredFile(storage, opener, opener.apply(file));
    } catch (StorageException e) {
      return openRemote(storage, file, opener, e);
    }
  }

  @Override
  public Location location() {
    return hot.location();
  }

  @Override
  public long length() {
    return hot.length();
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int length) {
    InputFile source = current;
    try {
      source.read(position, buffer, offset, length);
    } catch (StorageException e) {
      if (source instanceof RemoteFile) {
        throw e;
      }
      moveToRemote(e).read(position, buffer, offset, length);
    }
  }

  @Override
  public boolean isCostly() {
    return current.isCostly();
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    try (hot) {
      if (current instanceof RemoteFile remote) {
        remote.close();
      }
    }
  }

  private synchronized InputFile moveToRemote(StorageException failure) {
    if (isClosed) {
      throw failure;
    } else if (!(current instanceof RemoteFile)) {
      current = openRemote(storage, location(), opener, failure);
    }
    return current;
  }

  private static RemoteFile openRemote(
      TieredStorage storage,
      Location file,
      Function<Location, InputFile> opener,
      StorageException failure) {
    if (!failure.isMissing() && !isGone(storage, file)) {
      throw failure;
    }
    return storage.remote().orElseThrow(() -> failure).open(file, opener);
  }

  // HDFS reports a file that is deleted under its reader as a lost block.
  private static boolean isGone(TieredStorage storage, Location file) {
    try {
      return !storage.exists(file);
    } catch (StorageException unknown) {
      return false;
    }
  }
}
