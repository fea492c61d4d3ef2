package io.millrace.core.format.indexed;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.log.LogSchema;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes what {@link RowEncoder} wrote, stepping over the members that are not wanted. */
record RowDecoder(Location file) {
  private static final int UNWANTED = -1;

  /** Appends the next value, which is not null, to a vector, or with none steps over it. */
  interface Reader {
    void read(ByteReader in, @Nullable Vector out);
  }

  /** Reads a stored member into the wanted member at a position. */
  private record Step(int member, Reader reader, int target, boolean rewinds) {}

  /** The reader into a {@link StructVector} of the wanted members. */
  Reader of(String path, List<Field> wanted, List<Field> stored) {
    int[] sources =
        wanted.stream().mapToInt(field -> LogSchema.indexOf(stored, field.name())).toArray();
    int[] absent = IntStream.range(0, sources.length).filter(i -> sources[i] < 0).toArray();
    Step[] steps =
        IntStream.range(0, stored.size())
            .boxed()
            .flatMap(member -> steps(path, wanted, sources, member, stored.get(member).type()))
            .toArray(Step[]::new);
    int flagBytes = (stored.size() + 7) / Byte.SIZE;
    return (in, out) -> {
      StructVector structs = (StructVector) out;
      int flags = in.take(flagBytes);
      for (Step step : steps) {
        Vector target =
            structs == null || step.target == UNWANTED ? null : structs.member(step.target);
        read(step.reader, step.rewinds ? in.fork() : in, flags, step.member, target);
      }
      if (structs != null) {
        for (int member : absent) {
          structs.member(member).appendNull();
        }
        structs.advance(1);
      }
    };
  }

  // A member that is wanted twice, as a key of a merge can be, is read twice.
  private Stream<Step> steps(
      String path, List<Field> wanted, int[] sources, int member, DataType type) {
    int[] targets = IntStream.range(0, sources.length).filter(i -> sources[i] == member).toArray();
    if (targets.length == 0) {
      return Stream.of(new Step(member, of(path, type, type), UNWANTED, false));
    }
    return IntStream.of(targets)
        .mapToObj(
            i ->
                new Step(
                    member,
                    of(path + wanted.get(i).name(), wanted.get(i).type(), type),
                    i,
                    i != targets[targets.length - 1]));
  }

  private Reader of(String name, DataType wanted, DataType stored) {
    LogSchema.requireMatch(file, name, wanted, stored);
    if (stored.kind() == TypeKind.DOUBLE) {
      return (in, out) -> append(in.readLong(), out);
    }
    return switch (stored.layout()) {
      case LONG -> (in, out) -> append(in.readZigZag(), out);
      case BYTES -> bytes(stored.kind());
      case LIST -> list(of(name, LogSchema.element(wanted), LogSchema.element(stored)));
      case STRUCT -> of(name + ".", LogSchema.members(wanted), LogSchema.members(stored));
    };
  }

  private static Reader bytes(TypeKind kind) {
    boolean isFixed = kind == TypeKind.DECIMAL || kind.isTimestamp();
    int width = kind.isTimestamp() ? Encodings.NANO_TIMESTAMP_BYTES : Encodings.WIDE_DECIMAL_BYTES;
    return (in, out) -> {
      int length = in.readVarInt();
      check(!isFixed || length == width, "a value does not have the length of its type");
      int start = in.take(length);
      if (out instanceof BytesVector strings) {
        strings.reserve(1);
        strings.slots()[strings.size()] = BytesVector.slice(start, length);
        strings.advance(1, in.data());
      }
    };
  }

  private static Reader list(Reader element) {
    return (in, out) -> {
      ListVector lists = (ListVector) out;
      int length = in.readVarInt();
      int flags = in.take((length + 7L) / Byte.SIZE);
      for (int i = 0; i < length; i++) {
        read(element, in, flags, i, lists == null ? null : lists.elements());
      }
      if (lists != null) {
        lists.appendList(length);
      }
    };
  }

  private static void append(long number, @Nullable Vector out) {
    if (out instanceof LongVector numbers) {
      numbers.append(number);
    }
  }

  private static void read(
      Reader reader, ByteReader in, int flags, int flag, @Nullable Vector out) {
    if ((in.data()[flags + (flag >>> 3)] & (1 << (flag & 7))) == 0) {
      reader.read(in, out);
    } else if (out != null) {
      out.appendNull();
    }
  }
}
