package io.millrace.core.testing;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import io.millrace.core.value.predicate.Predicate;
import io.millrace.core.value.vector.Batch;
import io.millrace.core.value.vector.BatchReader;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import io.millrace.core.value.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Converts between vectors and the plain form that tests compare: null, a {@link Value}, a list of
 * elements, or a list of members. A row and a map entry are lists of members.
 */
public final class Rows {
  private Rows() {}

  /** A row from Java numbers, booleans, strings, values, lists and nulls. */
  public static List<Object> of(Object... cells) {
    return Arrays.stream(cells).map(Rows::cell).toList();
  }

  public static Batch toBatch(List<Field> fields, List<List<Object>> rows) {
    Vector[] columns = Vectors.of(fields);
    for (List<Object> row : rows) {
      for (int i = 0; i < columns.length; i++) {
        append(columns[i], row.get(i));
      }
    }
    return Batch.of(columns, rows.size());
  }

  public static List<List<Object>> from(Batch batch) {
    return IntStream.range(0, batch.rowCount())
        .mapToObj(row -> batch.columns().stream().map(column -> get(column, row)).toList())
        .toList();
  }

  /** Reads everything, and closes the reader. */
  public static List<List<Object>> drain(BatchReader reader) {
    try (reader) {
      List<List<Object>> rows = new ArrayList<>();
      for (Optional<Batch> batch = reader.next(); batch.isPresent(); batch = reader.next()) {
        rows.addAll(from(batch.get()));
      }
      return rows;
    }
  }

  public static void append(Vector vector, Object cell) {
    if (cell == null) {
      vector.appendNull();
    } else if (vector instanceof FlatVector flat) {
      flat.appendRepeated((Value) cell, 1);
    } else if (vector instanceof ListVector list) {
      ((List<?>) cell).forEach(element -> append(list.elements(), element));
      list.appendList(((List<?>) cell).size());
    } else {
      StructVector struct = (StructVector) vector;
      for (int i = 0; i < struct.memberCount(); i++) {
        append(struct.member(i), ((List<?>) cell).get(i));
      }
      struct.advance(1);
    }
  }

  public static Object get(Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    } else if (vector instanceof FlatVector flat) {
      return flat.valueAt(row);
    } else if (vector instanceof ListVector list) {
      return IntStream.range(list.start(row), list.end(row))
          .mapToObj(element -> get(list.elements(), element))
          .toList();
    }
    StructVector struct = (StructVector) vector;
    return IntStream.range(0, struct.memberCount())
        .mapToObj(member -> get(struct.member(member), row))
        .toList();
  }

  /** The rows with every map's entries in one order. Paimon's Avro reader shuffles them. */
  public static List<List<Object>> withSortedMaps(List<Field> fields, List<List<Object>> rows) {
    return rows.stream().map(row -> sortMembers(fields, row)).toList();
  }

  /** Evaluates a predicate on one row, the slow and plain way. */
  public static boolean matches(Predicate predicate, List<Field> fields, List<Object> row) {
    return predicate.holds(
        test -> test.domain().contains((Value) row.get(Field.indexOf(fields, test.column().id()))));
  }

  private static List<Object> sortMembers(List<Field> fields, List<?> row) {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> sortMaps(fields.get(i).type(), row.get(i)))
        .toList();
  }

  private static Object sortMaps(DataType type, Object cell) {
    if (cell instanceof List<?> parts) {
      if (type instanceof RowType struct) {
        return sortMembers(struct.fields(), parts);
      } else if (type instanceof ArrayType array) {
        return parts.stream().map(part -> sortMaps(array.element(), part)).toList();
      } else if (type instanceof MapType map) {
        return parts.stream()
            .map(entry -> sortMembers(map.entry().fields(), (List<?>) entry))
            .sorted(Comparator.comparing(entry -> String.valueOf(entry.get(0))))
            .toList();
      }
    }
    return cell;
  }

  private static Object cell(Object value) {
    if (value instanceof Double number) {
      return Value.ofDouble(number);
    } else if (value instanceof Float number) {
      return Value.ofFloat(number);
    } else if (value instanceof Number number) {
      return Value.ofLong(number.longValue());
    } else if (value instanceof Boolean flag) {
      return Value.ofLong(flag ? 1 : 0);
    }
    return value instanceof String text ? Value.ofString(text) : value;
  }
}
