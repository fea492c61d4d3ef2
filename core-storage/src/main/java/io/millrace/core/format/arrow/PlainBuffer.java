package io.millrace.core.format.arrow;

import io.millrace.core.io.codec.ByteReader;

/** The uncompressed bytes of one buffer of the current batch, in an array that is reused. */
final class PlainBuffer {
  private byte[] own = new byte[0];
  private byte[] bytes = own;
  private int start;

  byte[] bytes() {
    return bytes;
  }

  int start() {
    return start;
  }

  int shortAt(int index) {
    int at = start + index * Short.BYTES;
    return bytes[at + 1] << Byte.SIZE | (bytes[at] & 0xFF);
  }

  int intAt(int index) {
    return ByteReader.intAt(bytes, start + index * Integer.BYTES);
  }

  long longAt(int index) {
    return ByteReader.longAt(bytes, start + index * Long.BYTES);
  }

  int bitAt(int index) {
    return (bytes[start + (index >>> 3)] >> (index & 7)) & 1;
  }

  /** Refers to bytes that were stored plain. */
  void borrow(byte[] stored, int from) {
    bytes = stored;
    start = from;
  }

  /** Gives an array to fill from its start. */
  byte[] allocate(int length) {
    if (own.length < length) {
      own = new byte[Math.max(length, length + length / 8)];
    }
    borrow(own, 0);
    return own;
  }
}
