package io.millrace.core.io;

import io.millrace.core.io.objects.Download;
import io.millrace.core.io.objects.ObjectStore;
import io.millrace.core.value.Location;
import java.io.IOException;

/** An object that is read by one request for each range, from any number of threads. */
record ObjectInputFile(Location location, long length, ObjectStore store, String key)
    implements InputFile {
  @Override
  public boolean isCostly() {
    return true;
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int count) {
    if (position < 0 || position > length - count) {
      throw StorageException.endsBefore(location, position + count);
    } else if (count == 0) {
      return;
    }
    try {
      store.retries().run(() -> fetch(position, buffer, offset, count));
    } catch (IOException e) {
      throw StorageException.failed("read", location, e);
    }
  }

  @Override
  public void close() {}

  private void fetch(long position, byte[] buffer, int offset, int count) throws IOException {
    Download download =
        store.get(key, position, count).orElseThrow(() -> StorageException.missing(location));
    long actual = download.objectLength();
    if (actual != length) {
      download.abandon();
      throw actual < 0
          ? StorageException.endsBefore(location, position + count)
          : StorageException.wrongLength(location, actual, length);
    }
    download.readInto(position, buffer, offset, count);
  }
}
