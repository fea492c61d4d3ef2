package io.millrace.core.io.objects;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The reply to a request for a range. */
public final class Download {
  /** The range begins after the object's end. */
  static final Download OUT_OF_RANGE =
      new Download(InputStream.nullInputStream(), "bytes */-1", 0, () -> {});

  private final InputStream body;
  private final @Nullable String contentRange;
  private final long contentLength;
  private final Closeable abort;

  Download(InputStream body, @Nullable String contentRange, long contentLength, Closeable abort) {
    this.body = body;
    this.contentRange = contentRange;
    this.contentLength = contentLength;
    this.abort = abort;
  }

  /** The length of the whole object; negative if it ends before the range. */
  public long objectLength() {
    return contentRange == null
        ? contentLength
        : Long.parseLong(contentRange.substring(contentRange.lastIndexOf('/') + 1));
  }

  /** Takes the range that was asked for, and ends the request. */
  public void readInto(long position, byte[] buffer, int offset, int count) throws IOException {
    boolean isDrained = false;
    try {
      if (contentRange == null) {
        // HTTP lets a server answer with the whole object.
        body.skipNBytes(position);
      }
      if (body.readNBytes(buffer, offset, count) < count) {
        throw new EOFException("the reply broke off");
      }
      isDrained = body.read() < 0;
    } catch (RuntimeException e) {
      // The clients' streams report an interruption in this way.
      throw StoreFailure.ofClient(e);
    } finally {
      if (isDrained) {
        body.close();
      } else {
        abandon();
      }
    }
  }

  /** Ends the request without fetching the rest. */
  public void abandon() throws IOException {
    abort.close();
  }
}
