package io.millrace.core.metadata;

import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;

/** Avro believes any length, and a damaged one must not become a huge allocation. */
public final class AvroLengths {
  private AvroLengths() {}

  /** Reads the length of a string, bytes or block, and checks that so many bytes follow. */
  public static int read(BinaryDecoder in) throws IOException {
    long length = in.readLong();
    if (length < 0 || length > in.inputStream().available()) {
      throw new IOException("a length of " + length + " reaches past the end");
    }
    return (int) length;
  }
}
