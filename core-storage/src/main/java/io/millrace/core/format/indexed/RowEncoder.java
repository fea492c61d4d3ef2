package io.millrace.core.format.indexed;

import io.millrace.core.format.log.LogSchema;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.Arrays;
import java.util.List;

/** Encodes values one after another: a struct or a row as its null flags and then its members. */
final class RowEncoder {
  private RowEncoder() {}

  /** Encodes the value at one row, which is not null. */
  interface Writer {
    void write(Vector values, int row, ByteSink out);
  }

  /** The writer of a {@link StructVector} of these members. */
  static Writer of(List<Field> fields) {
    Writer[] members = fields.stream().map(field -> of(field.type())).toArray(Writer[]::new);
    return (values, row, out) -> {
      int flags = appendFlags(members.length, out);
      for (int i = 0; i < members.length; i++) {
        write(members[i], ((StructVector) values).member(i), row, flags, i, out);
      }
    };
  }

  private static Writer of(DataType type) {
    if (type.kind() == TypeKind.DOUBLE) {
      return (values, row, out) -> out.putLong(((LongVector) values).get(row));
    }
    return switch (type.layout()) {
      case LONG -> (values, row, out) -> out.putZigZag(((LongVector) values).get(row));
      case BYTES ->
          (values, row, out) -> {
            BytesVector strings = (BytesVector) values;
            out.putSized(strings.data(), strings.start(row), strings.length(row));
          };
      case LIST -> list(of(LogSchema.element(type)));
      case STRUCT -> of(LogSchema.members(type));
    };
  }

  private static Writer list(Writer element) {
    return (values, row, out) -> {
      ListVector lists = (ListVector) values;
      int length = lists.end(row) - lists.start(row);
      out.putVarint(length);
      int flags = appendFlags(length, out);
      for (int i = 0; i < length; i++) {
        write(element, lists.elements(), lists.start(row) + i, flags, i, out);
      }
    };
  }

  private static int appendFlags(int count, ByteSink out) {
    int start = out.appendUnfilled((count + 7L) / Byte.SIZE);
    Arrays.fill(out.array(), start, out.size(), (byte) 0);
    return start;
  }

  private static void write(
      Writer writer, Vector values, int row, int flags, int flag, ByteSink out) {
    if (values.isNull(row)) {
      out.array()[flags + (flag >>> 3)] |= (byte) (1 << (flag & 7));
    } else {
      writer.write(values, row, out);
    }
  }
}
