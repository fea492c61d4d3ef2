package io.millrace.core.differential;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Conversions of the model's values. */
public final class Cells {
  private Cells() {}

  /** A row under other fields: members are found by id, and widened. */
  static List<Object> evolve(List<Field> from, List<Field> to, List<?> row) {
    List<Object> evolved = new ArrayList<>();
    for (Field field : to) {
      int at = Field.indexOf(from, field.id());
      evolved.add(at < 0 ? null : evolve(from.get(at).type(), field.type(), row.get(at)));
    }
    return evolved;
  }

  /** A value with the entries of its maps in one order, since none is promised. */
  public static Object canonical(DataType type, Object cell) {
    if (!(cell instanceof List<?> parts)) {
      return cell;
    } else if (type instanceof ArrayType array) {
      return parts.stream().map(part -> canonical(array.element(), part)).toList();
    } else if (type instanceof MapType map) {
      return sorted(parts.stream().map(part -> canonical(map.entry(), part)).toList());
    } else if (type instanceof RowType struct) {
      return IntStream.range(0, parts.size())
          .mapToObj(at -> canonical(struct.fields().get(at).type(), parts.get(at)))
          .toList();
    }
    return cell;
  }

  static List<?> sorted(List<?> cells) {
    return cells.stream().sorted(Comparator.comparing(Objects::toString)).toList();
  }

  static List<Object> at(List<Integer> positions, List<Object> row) {
    return positions.stream().map(row::get).toList();
  }

  private static Object evolve(DataType from, DataType to, Object cell) {
    if (cell == null || from.equals(to)) {
      return cell;
    } else if (cell instanceof Value value) {
      return widen((AtomicType) from, (AtomicType) to, value);
    } else if (from instanceof RowType struct) {
      return evolve(struct.fields(), ((RowType) to).fields(), (List<?>) cell);
    }
    return ((List<?>) cell).stream().map(part -> evolve(part(from), part(to), part)).toList();
  }

  private static DataType part(DataType collection) {
    return collection instanceof MapType map ? map.entry() : ((ArrayType) collection).element();
  }

  private static Value widen(AtomicType from, AtomicType to, Value value) {
    if (to.kind().isTimestamp()) {
      Instant time = value.asInstant();
      return Value.ofTimestamp(
          to, time.toEpochMilli(), time.get(ChronoField.NANO_OF_SECOND) % 1_000_000);
    }
    return to.kind().isString() ? value : Numbers.widen(from, to, value);
  }
}
