package io.millrace.core.value.cast;

import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.Value;
import io.millrace.core.value.VariantType;
import io.millrace.core.value.vector.FlatVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Casts the parts of arrays, maps and structs, or the whole of one to text. */
final class NestedCasts {
  private static final VectorCast COPY = (in, out) -> out.appendRange(in, 0, in.size());

  private NestedCasts() {}

  static Optional<VectorCast> between(DataType from, DataType to) {
    if (from instanceof RowType source && to instanceof RowType target) {
      return ofMembers(source.fields(), target.fields());
    } else if (from instanceof ArrayType source && to instanceof ArrayType target) {
      return VectorCast.between(source.element(), target.element()).map(NestedCasts::ofElements);
    } else if (from instanceof MapType source && to instanceof MapType target) {
      return between(source.entry(), target.entry()).map(NestedCasts::ofElements);
    } else if (from instanceof VariantType && to instanceof VariantType) {
      return Optional.empty();
    } else if (to instanceof AtomicType text && text.kind().isString()) {
      return Optional.of(toText(printer(from), text));
    }
    throw ValueCasts.undefined(from, to);
  }

  private static Optional<VectorCast> ofMembers(List<Field> from, List<Field> to) {
    List<Optional<VectorCast>> casts =
        IntStream.range(0, to.size())
            .mapToObj(i -> VectorCast.between(from.get(i).type(), to.get(i).type()))
            .toList();
    if (casts.stream().allMatch(Optional::isEmpty)) {
      return Optional.empty();
    }
    return Optional.of(
        (in, out) -> {
          StructVector structs = (StructVector) out;
          for (int i = 0; i < casts.size(); i++) {
            casts.get(i).orElse(COPY).apply(((StructVector) in).member(i), structs.member(i));
          }
          structs.advance(in.size());
          copyNulls(in, out);
        });
  }

  private static VectorCast ofElements(VectorCast cast) {
    return (in, out) -> {
      ListVector source = (ListVector) in;
      ListVector target = (ListVector) out;
      cast.apply(source.elements(), target.elements());
      for (int row = 0; row < in.size(); row++) {
        target.appendList(source.end(row) - source.start(row));
      }
      copyNulls(in, out);
    };
  }

  static void copyNulls(Vector in, Vector out) {
    if (in.mayHaveNulls()) {
      for (int row = 0; row < in.size(); row++) {
        if (in.isNull(row)) {
          out.markNull(row);
        }
      }
    }
  }

  private static VectorCast toText(Printer printer, AtomicType to) {
    return (in, out) -> {
      for (int row = 0; row < in.size(); row++) {
        Value text = in.isNull(row) ? null : Texts.fit(Value.ofString(printer.print(in, row)), to);
        ((FlatVector) out).appendRepeated(text, 1);
      }
    };
  }

  private static Printer printer(DataType type) {
    Printer printer = nonNullPrinter(type);
    return (vector, row) -> vector.isNull(row) ? "null" : printer.print(vector, row);
  }

  private static Printer nonNullPrinter(DataType type) {
    if (type instanceof AtomicType atomic) {
      return (vector, row) ->
          Texts.print(Objects.requireNonNull(((FlatVector) vector).valueAt(row)), atomic);
    } else if (type instanceof ArrayType array) {
      return listPrinter(printer(array.element()), "[", "]");
    } else if (type instanceof MapType map) {
      return listPrinter(memberPrinter(map.entry(), " -> ", "", ""), "{", "}");
    } else if (type instanceof RowType struct) {
      return memberPrinter(struct, ", ", "{", "}");
    }
    throw ValueCasts.undefined(type, AtomicType.STRING);
  }

  private static Printer listPrinter(Printer element, String open, String close) {
    return (vector, row) -> {
      ListVector list = (ListVector) vector;
      return IntStream.range(list.start(row), list.end(row))
          .mapToObj(i -> element.print(list.elements(), i))
          .collect(Collectors.joining(", ", open, close));
    };
  }

  private static Printer memberPrinter(RowType type, String between, String open, String close) {
    List<Printer> members = type.fields().stream().map(field -> printer(field.type())).toList();
    return (vector, row) ->
        IntStream.range(0, members.size())
            .mapToObj(i -> members.get(i).print(((StructVector) vector).member(i), row))
            .collect(Collectors.joining(between, open, close));
  }

  private interface Printer {
    String print(Vector vector, int row);
  }
}
