package io.millrace.core.io;

import java.io.IOException;
import java.io.OutputStream;

/** The bytes of a file that is written under a temporary name, and then moved into place. */
interface Content {
  void writeTo(OutputStream out) throws IOException;
}
