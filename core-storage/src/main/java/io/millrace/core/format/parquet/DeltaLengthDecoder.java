package io.millrace.core.format.parquet;

import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.FormatException;
import io.millrace.core.value.vector.BytesVector;

/** {@code DELTA_LENGTH_BYTE_ARRAY}: the lengths of all values as deltas, and then their bytes. */
final class DeltaLengthDecoder extends SequentialDecoder {
  private final DeltaDecoder lengths;

  DeltaLengthDecoder(ByteReader in) {
    super(in);
    lengths = DeltaDecoder.takeFrom(in);
  }

  @Override
  void read(long[] out, int at, int count) {
    lengths.read(out, at, count);
    long position = in.position();
    long signs = 0;
    for (int i = at; i < at + count; i++) {
      long length = out[i];
      out[i] = BytesVector.slice((int) position, (int) length);
      position += length;
      signs |= length;
    }
    FormatException.check(signs >= 0, "a value has a negative length");
    in.take(position - in.position());
  }
}
