package io.millrace.core.io.objects;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.commons.lang3.function.FailableConsumer;

/** An object that is being written. It stores nothing if it is closed after a write has failed. */
public abstract class Upload extends OutputStream {
  private boolean isWhole = true;
  private boolean isClosed;

  abstract void append(byte[] bytes, int offset, int count) throws IOException;

  abstract void complete() throws IOException;

  abstract void abort();

  @Override
  public final void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public final void write(byte[] bytes, int offset, int count) throws IOException {
    if (isClosed || !isWhole) {
      throw new IOException("the upload has ended");
    }
    isWhole = false;
    append(bytes, offset, count);
    isWhole = true;
  }

  /** Writes all the content, whose own failure counts as one of the upload, and closes. */
  public final void store(FailableConsumer<OutputStream, IOException> content) throws IOException {
    try {
      content.accept(this);
      close();
    } finally {
      if (!isClosed) {
        abort();
      }
    }
  }

  @Override
  public final void close() throws IOException {
    if (isClosed) {
      return;
    }
    isClosed = true;
    boolean isStored = false;
    try {
      if (!isWhole) {
        throw new IOException("a part of the file was not written");
      }
      complete();
      isStored = true;
    } finally {
      if (!isStored) {
        abort();
      }
    }
  }
}
