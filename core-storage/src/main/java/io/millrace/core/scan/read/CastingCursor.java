package io.millrace.core.scan.read;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.cast.CastException;
import io.millrace.core.value.cast.VectorCast;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Decodes columns in the types that they have in a file, and delivers them in today's. */
final class CastingCursor implements ColumnCursor {
  private final ColumnCursor cursor;
  private final List<Retyped> retyped;
  private final Location file;
  private final Vector[] decoded;

  private CastingCursor(ColumnCursor cursor, int width, List<Retyped> retyped, Location file) {
    this.cursor = cursor;
    this.retyped = retyped;
    this.file = file;
    this.decoded = new Vector[width];
  }

  /** The cursor over {@code stored} itself, unless some column needs work to become as wanted. */
  static ColumnCursor over(
      ColumnCursor cursor, List<Field> stored, List<Field> wanted, Location file) {
    List<Retyped> retyped = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      DataType type = stored.get(i).type();
      Optional<VectorCast> cast = cast(type, wanted.get(i), file);
      if (cast.isPresent()) {
        retyped.add(new Retyped(i, wanted.get(i).name(), type, Vectors.of(type), cast.get()));
      }
    }
    return retyped.isEmpty() ? cursor : new CastingCursor(cursor, wanted.size(), retyped, file);
  }

  @Override
  public void read(int[] rows, int count, Vector[] out) {
    System.arraycopy(out, 0, decoded, 0, decoded.length);
    for (Retyped column : retyped) {
      decoded[column.index()] = column.buffer();
    }
    cursor.read(rows, count, decoded);
    for (Retyped column : retyped) {
      out[column.index()].clear();
      try {
        column.cast().apply(column.buffer(), out[column.index()]);
      } catch (CastException e) {
        throw new MillraceException(
            ("Cannot read column '%s' of %s: its type was changed from %s, and %s. Leave the column"
                    + " out, or change its type back with Paimon.")
                .formatted(column.name(), file, column.storedType(), e.getMessage()),
            e);
      }
    }
  }

  @Override
  public double bytesAt(int[] rows, int count) {
    return cursor.bytesAt(rows, count);
  }

  private static Optional<VectorCast> cast(DataType stored, Field wanted, Location file) {
    try {
      return VectorCast.between(stored, wanted.type());
    } catch (UnsupportedOperationException e) {
      throw new MillraceException(
          ("Cannot read column '%s' of %s: the format has no cast from its type there, %s, to %s."
                  + " Leave the column out, or change its type back with Paimon.")
              .formatted(wanted.name(), file, stored, wanted.type()),
          e);
    }
  }

  private record Retyped(
      int index, String name, DataType storedType, Vector buffer, VectorCast cast) {}
}
