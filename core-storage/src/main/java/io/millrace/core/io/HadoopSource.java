package io.millrace.core.io;

import io.millrace.core.runtime.Retry;
import io.millrace.core.value.Location;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.jspecify.annotations.Nullable;

/** A file of a Hadoop file system. Its first read opens it, and reads may be concurrent. */
final class HadoopSource implements OpenFile.Source, Closeable {
  private final Location location;
  private final long length;
  private final Retry.Work<FSDataInputStream, IOException> open;
  private @Nullable FSDataInputStream stream;
  private boolean isClosed;

  HadoopSource(Location location, long length, Retry.Work<FSDataInputStream, IOException> open) {
    this.location = location;
    this.length = length;
    this.open = open;
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int count) throws IOException {
    try {
      stream().readFully(position, buffer, offset, count);
    } catch (FileNotFoundException e) {
      throw StorageException.missing(location);
    } catch (EOFException e) {
      throw StorageException.endsBefore(location, position + count);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    isClosed = true;
    if (stream != null) {
      stream.close();
    }
  }

  private synchronized FSDataInputStream stream() throws IOException {
    if (isClosed) {
      throw new IOException("it is closed");
    } else if (stream == null) {
      stream = open.run();
    }
    if (stream instanceof HdfsDataInputStream hdfs && hdfs.getVisibleLength() != length) {
      throw StorageException.wrongLength(location, hdfs.getVisibleLength(), length);
    }
    return stream;
  }
}
