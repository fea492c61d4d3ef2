package io.millrace.core.maintenance.compact;

import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** One row of some vectors as bytes, and back, with no loss whatever the types. */
final class RowBytes {
  private ByteBuffer buffer = ByteBuffer.allocate(256);

  /** The bytes begin with {@code tag}. */
  byte[] encode(int tag, List<Vector> columns, int row) {
    buffer.clear().putInt(tag);
    for (int i = 0; i < columns.size(); i++) {
      put(columns.get(i), row);
    }
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  /** Appends the next value of {@code in} to a vector. */
  static void decode(ByteBuffer in, Vector vector) {
    if (in.get() == 0) {
      vector.appendNull();
    } else if (vector instanceof LongVector numbers) {
      numbers.append(in.getLong());
    } else if (vector instanceof BytesVector bytes) {
      int length = in.getInt();
      int start = bytes.appendUnfilled(length);
      in.get(bytes.data(), start, length);
    } else if (vector instanceof ListVector list) {
      int length = in.getInt();
      list.appendList(length);
      for (int i = 0; i < length; i++) {
        decode(in, list.elements());
      }
    } else if (vector instanceof StructVector struct) {
      struct.advance(1);
      for (int i = 0; i < struct.memberCount(); i++) {
        decode(in, struct.member(i));
      }
    }
  }

  private void put(Vector vector, int row) {
    reserve(1 + Long.BYTES);
    buffer.put((byte) (vector.isNull(row) ? 0 : 1));
    if (vector.isNull(row)) {
      return;
    }
    if (vector instanceof LongVector numbers) {
      buffer.putLong(numbers.get(row));
    } else if (vector instanceof BytesVector bytes) {
      reserve(Integer.BYTES + bytes.length(row));
      buffer.putInt(bytes.length(row)).put(bytes.data(), bytes.start(row), bytes.length(row));
    } else if (vector instanceof ListVector list) {
      buffer.putInt(list.end(row) - list.start(row));
      for (int element = list.start(row); element < list.end(row); element++) {
        put(list.elements(), element);
      }
    } else if (vector instanceof StructVector struct) {
      for (int i = 0; i < struct.memberCount(); i++) {
        put(struct.member(i), row);
      }
    }
  }

  private void reserve(int count) {
    if (buffer.remaining() < count) {
      int capacity = Math.max(Math.addExact(buffer.position(), count), 2 * buffer.capacity());
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
  }
}
