package io.millrace.core.io;

import io.millrace.core.value.Location;
import java.io.IOException;
import java.io.OutputStream;

/** An open file that is read by position. Not thread-safe. */
public interface InputFile extends AutoCloseable {
  Location location();

  long length();

  /**
   * Whether each read is a slow request, as on an object store. Such a file must take reads from
   * several threads at once. A view of another file passes the question on.
   */
  default boolean isCostly() {
    return false;
  }

  /** Reads exactly {@code length} bytes, or fails. */
  void read(long position, byte[] buffer, int offset, int length);

  /** Reads a range into a new array, after checking that the file has it. */
  default byte[] read(long position, int length) {
    if (position < 0 || length < 0 || position > length() - length) {
      throw StorageException.damaged(
          location(),
          "it refers to %d bytes at position %d but has only %d"
              .formatted(length, position, length()));
    }
    byte[] bytes = new byte[length];
    read(position, bytes, 0, length);
    return bytes;
  }

  /** Writes the whole file to a stream, in pieces that are worth a request each. */
  default void transferTo(OutputStream out) throws IOException {
    byte[] buffer = new byte[(int) Math.min(isCostly() ? 8 << 20 : 256 << 10, length())];
    for (long position = 0; position < length(); position += buffer.length) {
      int count = (int) Math.min(buffer.length, length() - position);
      read(position, buffer, 0, count);
      out.write(buffer, 0, count);
    }
  }

  @Override
  void close();
}
