package io.millrace.core.io;

import io.millrace.core.io.objects.ObjectStore;
import java.io.IOException;
import java.io.OutputStream;

/** An upload that stores nothing if it is closed after a write has failed. */
final class WholeOrNothing extends OutputStream {
  private final ObjectStore.Upload upload;
  private boolean isWhole = true;
  private boolean isClosed;

  WholeOrNothing(ObjectStore.Upload upload) {
    this.upload = upload;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int count) throws IOException {
    if (isClosed || !isWhole) {
      throw new IOException("the upload has ended");
    }
    isWhole = false;
    upload.write(bytes, offset, count);
    isWhole = true;
  }

  /** A failure to read the source counts as one of the upload. */
  void copy(InputFile source) throws IOException {
    isWhole = false;
    source.transferTo(upload);
    isWhole = true;
  }

  @Override
  public void close() throws IOException {
    if (isClosed) {
      return;
    }
    isClosed = true;
    boolean isStored = false;
    try {
      if (!isWhole) {
        throw new IOException("a part of the file was not written");
      }
      upload.close();
      isStored = true;
    } finally {
      if (!isStored) {
        upload.abort();
      }
    }
  }
}
