package io.millrace.core.io;

import io.millrace.core.value.Location;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.jspecify.annotations.Nullable;

/** A file of a Hadoop file system. Its first read opens it, and reads may be concurrent. */
final class HadoopInputFile implements InputFile {
  private final Location location;
  private final long length;
  private final FileSystem files;
  private final Path path;
  private @Nullable FSDataInputStream stream;
  private boolean isClosed;

  HadoopInputFile(Location location, long length, FileSystem files, Path path) {
    this.location = location;
    this.length = length;
    this.files = files;
    this.path = path;
  }

  @Override
  public Location location() {
    return location;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public boolean isCostly() {
    return true;
  }

  @Override
  public void read(long position, byte[] buffer, int offset, int count) {
    try {
      stream().readFully(position, buffer, offset, count);
    } catch (FileNotFoundException e) {
      throw StorageException.missing(location);
    } catch (EOFException e) {
      throw StorageException.endsBefore(location, position + count);
    } catch (IOException e) {
      throw StorageException.failed("read", location, e);
    }
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    try {
      if (stream != null) {
        stream.close();
      }
    } catch (IOException e) {
      throw StorageException.failed("close", location, e);
    }
  }

  private synchronized FSDataInputStream stream() throws IOException {
    if (isClosed) {
      throw new IOException("it is closed");
    } else if (stream == null) {
      stream = files.open(path);
    }
    if (stream instanceof HdfsDataInputStream hdfs && hdfs.getVisibleLength() != length) {
      throw StorageException.wrongLength(location, hdfs.getVisibleLength(), length);
    }
    return stream;
  }
}
