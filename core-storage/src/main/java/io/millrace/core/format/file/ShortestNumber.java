package io.millrace.core.format.file;

import io.millrace.core.value.Encodings;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.FlatVector;

/** A decimal's unscaled number as big-endian two's complement in the fewest bytes. Reusable. */
public final class ShortestNumber {
  private final byte[] bytes = new byte[Encodings.WIDE_DECIMAL_BYTES];
  private int start;

  /** Takes the value of a non-null row, in either layout. */
  public void set(FlatVector decimals, int row) {
    if (decimals instanceof BytesVector wide) {
      System.arraycopy(wide.data(), wide.start(row), bytes, 0, bytes.length);
      bytes[0] ^= Byte.MIN_VALUE;
      start = 0;
    } else {
      long number = decimals.slots()[row];
      start = bytes.length - Long.BYTES;
      for (int i = bytes.length - 1; i >= start; i--, number >>= Byte.SIZE) {
        bytes[i] = (byte) number;
      }
    }
    while (start < bytes.length - 1 && bytes[start] == bytes[start + 1] >> 7) {
      start++;
    }
  }

  public byte[] bytes() {
    return bytes;
  }

  public int start() {
    return start;
  }

  public int length() {
    return bytes.length - start;
  }
}
