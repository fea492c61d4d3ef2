package io.millrace.core.write;

import io.millrace.core.scan.merge.Refs;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Stands in for the values that a retraction leaves out. Only $audit_log shows them. */
final class Placeholders {
  private static final byte[] VARIANT_NULL = {0};
  private static final byte[] VARIANT_METADATA = {1, 0, 0};

  private Placeholders() {}

  /**
   * The column with a blank in the chosen rows: null or, if that is not allowed, a zero or an empty
   * value.
   */
  static Vector fill(Vector column, DataType type, IntPredicate isChosen) {
    Vector blank = Vectors.of(type);
    if (type.nullable()) {
      blank.appendNull();
    } else {
      append(blank, type);
    }
    int[] refs =
        IntStream.range(0, column.size())
            .map(row -> isChosen.test(row) ? Refs.of(1, 0) : Refs.of(0, row))
            .toArray();
    Vector filled = Vectors.of(type);
    Refs.gather(new Vector[] {column, blank}, refs, 0, refs.length, filled);
    return filled;
  }

  private static void append(Vector out, DataType type) {
    if (out instanceof LongVector numbers) {
      numbers.append(0);
    } else if (out instanceof BytesVector bytes) {
      byte[] value =
          new byte
              [type.kind().isTimestamp()
                  ? Encodings.NANO_TIMESTAMP_BYTES
                  : type.kind() == TypeKind.DECIMAL ? Encodings.WIDE_DECIMAL_BYTES : 0];
      if (value.length > 0) {
        value[0] = Byte.MIN_VALUE; // Zero, with its sign flipped.
      }
      bytes.append(value, 0, value.length);
    } else if (out instanceof ListVector list) {
      list.appendList(0);
    } else if (type instanceof RowType row) {
      StructVector struct = (StructVector) out;
      IntStream.range(0, struct.memberCount())
          .forEach(i -> append(struct.member(i), row.fields().get(i).type()));
      struct.advance(1);
    } else {
      StructVector variant = (StructVector) out;
      ((BytesVector) variant.member(0)).append(VARIANT_NULL, 0, VARIANT_NULL.length);
      ((BytesVector) variant.member(1)).append(VARIANT_METADATA, 0, VARIANT_METADATA.length);
      variant.advance(1);
    }
  }
}
