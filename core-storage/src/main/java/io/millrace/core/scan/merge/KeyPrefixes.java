package io.millrace.core.scan.merge;

import io.millrace.core.value.vector.BytesVector;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Stands in for byte-string keys by eight of their bytes, taken after what all keys at hand have in
 * common. Unequal prefixes order their keys; equal ones leave it to a full comparison.
 */
final class KeyPrefixes {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private KeyPrefixes() {}

  /** The bytes from {@code skip} on, padded with zeros, as a number that compares signed. */
  static long prefix(BytesVector keys, int row, int skip) {
    byte[] data = keys.data();
    int start = keys.start(row) + skip;
    int length = keys.length(row) - skip;
    if (length >= Long.BYTES) {
      return (long) LONGS.get(data, start) ^ Long.MIN_VALUE;
    }
    if (length > 0 && start <= data.length - Long.BYTES) {
      return ((long) LONGS.get(data, start) & ~(-1L >>> (Byte.SIZE * length))) ^ Long.MIN_VALUE;
    }
    long prefix = 0;
    for (int i = 0; i < length; i++) {
      prefix |= (data[start + i] & 0xFFL) << (56 - 8 * i);
    }
    return prefix ^ Long.MIN_VALUE;
  }

  /** How many leading bytes two keys share, up to {@code limit}. */
  static int commonLength(
      BytesVector left, int leftRow, BytesVector right, int rightRow, int limit) {
    int length = Math.min(limit, Math.min(left.length(leftRow), right.length(rightRow)));
    int leftStart = left.start(leftRow);
    int rightStart = right.start(rightRow);
    int mismatch =
        Arrays.mismatch(
            left.data(),
            leftStart,
            leftStart + length,
            right.data(),
            rightStart,
            rightStart + length);
    return mismatch < 0 ? length : mismatch;
  }
}
