package io.millrace.core.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.value.DataType;
import io.millrace.core.value.Value;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/**
 * The model of one column's aggregate function, on plain values.
 *
 * @param distinct for {@code nested_update}, whether the first member is the nested key
 */
record Aggregate(Kind kind, boolean distinct, boolean ignoresRetractions) {
  static final Aggregate DEFAULT = new Aggregate(Kind.LAST_NON_NULL_VALUE, false, false);
  static final String DELIMITER = "/";

  enum Kind {
    SUM,
    PRODUCT,
    MIN,
    MAX,
    BOOL_AND,
    BOOL_OR,
    RBM32,
    RBM64,
    LAST_VALUE,
    LAST_NON_NULL_VALUE,
    FIRST_VALUE,
    FIRST_NON_NULL_VALUE,
    LISTAGG,
    COLLECT,
    MERGE_MAP,
    NESTED_UPDATE;

    boolean isCommutative() {
      return compareTo(RBM64) <= 0;
    }

    boolean isBitmap() {
      return this == RBM32 || this == RBM64;
    }

    boolean canRetract() {
      return switch (this) {
        case SUM, PRODUCT, LAST_VALUE, LAST_NON_NULL_VALUE, COLLECT, MERGE_MAP, NESTED_UPDATE ->
            true;
        default -> false;
      };
    }
  }

  /** Whether this input makes a first-value function keep its state from now on. */
  boolean firesOn(Object input) {
    return kind == Kind.FIRST_VALUE || (kind == Kind.FIRST_NON_NULL_VALUE && input != null);
  }

  Object add(DataType type, Object state, Object input, boolean hasFired) {
    return switch (kind) {
      case LAST_VALUE -> input;
      case FIRST_VALUE, FIRST_NON_NULL_VALUE -> !hasFired && firesOn(input) ? input : state;
      case COLLECT -> state == null && input == null ? null : collect(list(state), list(input));
      case LISTAGG -> listagg(state, input);
      default -> input == null ? state : state == null ? input : combine(type, state, input);
    };
  }

  Object retract(DataType type, Object state, Object input) {
    if (ignoresRetractions || (input == null && kind != Kind.LAST_VALUE)) {
      return state;
    } else if (state == null) {
      return kind == Kind.SUM ? Numbers.subtract(type, Numbers.of(type, 0), input) : null;
    }
    return switch (kind) {
      case SUM -> Numbers.subtract(type, state, input);
      case PRODUCT -> Numbers.divide(type, state, input);
      case LAST_VALUE, LAST_NON_NULL_VALUE -> null;
      case COLLECT -> {
        List<Object> left = new ArrayList<>(list(state));
        list(input).forEach(left::remove);
        yield left;
      }
      case MERGE_MAP, NESTED_UPDATE -> without(list(state), list(input));
      default -> throw new IllegalStateException(kind + " cannot retract");
    };
  }

  /** One form for results that may rightly differ in order or in bytes. */
  Object canonical(Object cell) {
    if (cell != null && kind.isBitmap()) {
      return members(cell);
    }
    return distinct && cell instanceof List<?> elements ? Cells.sorted(elements) : cell;
  }

  Value bitmap(Collection<Long> members) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      if (kind == Kind.RBM32) {
        RoaringBitmap.bitmapOf(members.stream().mapToInt(Long::intValue).toArray()).serialize(out);
      } else {
        Roaring64Bitmap.bitmapOf(members.stream().mapToLong(each -> each).toArray()).serialize(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Value.ofBytes(bytes.toByteArray());
  }

  private List<Long> members(Object cell) {
    DataInput in = new DataInputStream(new ByteArrayInputStream(((Value) cell).asBytes()));
    try {
      if (kind == Kind.RBM32) {
        RoaringBitmap narrow = new RoaringBitmap();
        narrow.deserialize(in);
        return narrow.stream().asLongStream().boxed().toList();
      }
      Roaring64Bitmap wide = new Roaring64Bitmap();
      wide.deserialize(in);
      return wide.stream().boxed().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Object combine(DataType type, Object state, Object input) {
    return switch (kind) {
      case SUM -> Numbers.add(type, state, input);
      case PRODUCT -> Numbers.multiply(type, state, input);
      case MIN, BOOL_AND -> Collections.min(List.of((Value) state, (Value) input));
      case MAX, BOOL_OR -> Collections.max(List.of((Value) state, (Value) input));
      case RBM32, RBM64 -> bitmap(concat(members(state), members(input)));
      case MERGE_MAP, NESTED_UPDATE ->
          concat(isKeyed() ? without(list(state), list(input)) : list(state), list(input));
      default -> input;
    };
  }

  private List<Object> collect(List<Object> state, List<Object> input) {
    List<Object> all = concat(state, input);
    return distinct ? all.stream().distinct().toList() : all;
  }

  private Object listagg(Object state, Object input) {
    if (text(input).isBlank()) {
      return state;
    } else if (text(state).isBlank()) {
      return input;
    }
    List<String> pieces = new ArrayList<>(List.of(text(state).split(DELIMITER, -1)));
    for (String piece : text(input).split(DELIMITER, -1)) {
      if (!distinct || !(piece.isBlank() || pieces.contains(piece))) {
        pieces.add(piece);
      }
    }
    return Value.ofString(String.join(DELIMITER, pieces));
  }

  private boolean isKeyed() {
    return kind == Kind.MERGE_MAP || distinct;
  }

  /** Drops the entries or rows that match one of the others. */
  private List<Object> without(List<Object> entries, List<Object> others) {
    UnaryOperator<Object> identity = entry -> isKeyed() ? list(entry).get(0) : entry;
    List<Object> unwanted = others.stream().map(identity).toList();
    return entries.stream().filter(entry -> !unwanted.contains(identity.apply(entry))).toList();
  }

  private static String text(Object cell) {
    return cell == null ? "" : new String(((Value) cell).asBytes(), UTF_8);
  }

  private static List<Object> list(Object cell) {
    return cell == null ? List.of() : new ArrayList<>((List<?>) cell);
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
