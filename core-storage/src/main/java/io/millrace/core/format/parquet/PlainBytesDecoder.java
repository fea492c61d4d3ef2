package io.millrace.core.format.parquet;

import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.FormatException;
import io.millrace.core.value.vector.BytesVector;

/** Plain byte arrays: each is its length in four bytes, and then its bytes. */
final class PlainBytesDecoder extends SequentialDecoder {
  PlainBytesDecoder(ByteReader in) {
    super(in);
  }

  @Override
  void read(long[] out, int at, int count) {
    byte[] data = in.data();
    int position = in.position();
    int end = position + in.remaining();
    for (int i = at; i < at + count; i++) {
      int length = ByteReader.intAt(data, position);
      position += Integer.BYTES;
      if (length < 0 || length > end - position) {
        throw new FormatException("a value is longer than its page");
      }
      out[i] = BytesVector.slice(position, length);
      position += length;
    }
    in.take(position - in.position());
  }
}
