package io.millrace.core.io;

import io.millrace.core.value.Location;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** An open file of the local file system. */
record LocalInputFile(Location location, long length, FileChannel channel) implements InputFile {
  // The JDK reads through a direct buffer of the request's size, and keeps it for the thread.
  private static final int MAX_READ_BYTES = 256 * 1024;

  static LocalInputFile open(Location location, Path path) throws IOException {
    FileChannel channel = FileChannel.open(path, StandardOpenOption.READ);
    return new LocalInputFile(location, channel.size(), channel);
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int count) {
    try {
      for (int done = 0; done < count; ) {
        ByteBuffer part =
            ByteBuffer.wrap(buffer, offset + done, Math.min(count - done, MAX_READ_BYTES));
        int read = channel.read(part, position + done);
        if (read < 0) {
          throw StorageException.endsBefore(location, position + count);
        }
        done += read;
      }
    } catch (IOException e) {
      throw StorageException.failed("read", location, e);
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw StorageException.failed("close", location, e);
    }
  }
}
