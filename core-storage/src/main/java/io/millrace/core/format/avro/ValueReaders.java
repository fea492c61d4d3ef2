package io.millrace.core.format.avro;

import io.millrace.core.format.file.StoredFields;
import io.millrace.core.io.codec.AvroSkipper;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Field;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.vector.BytesVector;
import io.millrace.core.value.vector.ListVector;
import io.millrace.core.value.vector.LongVector;
import io.millrace.core.value.vector.StructVector;
import io.millrace.core.value.vector.Vector;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Matches a type to a file's schema, once, and gives the steps that decode a value of it. The file
 * decides where a null may stand: release 0.8 allows one everywhere.
 */
record ValueReaders(Location file) {
  private static final int NANOS_PER_MILLI = 1_000_000;

  /** Decodes one value, and appends it. */
  interface Reader {
    void read(ByteReader in, Vector out);
  }

  Reader of(String name, DataType type, Schema stored) {
    if (stored.isUnion() && stored.isNullable() && stored.getTypes().size() == 2) {
      int valueBranch = stored.getTypes().get(0).isNullable() ? 1 : 0;
      Reader value = of(name, type, stored.getTypes().get(valueBranch));
      return (in, out) -> {
        long branch = in.readZigZag();
        if (branch == valueBranch) {
          value.read(in, out);
        } else if (branch == 1 - valueBranch) {
          out.appendNull();
        } else {
          throw new FormatException("a value of '" + name + "' is neither null nor present");
        }
      };
    }
    Schema.Type form = stored.getType();
    Reader reader = null;
    if (type instanceof AtomicType atomic) {
      reader = atom(atomic, stored);
    } else if (type instanceof RowType row && form == Schema.Type.RECORD) {
      reader = record(name.isEmpty() ? "" : name + ".", row.fields(), stored);
    } else if (type instanceof ArrayType array && form == Schema.Type.ARRAY) {
      reader = list(of(name, array.element(), stored.getElementType()));
    } else if (type instanceof MapType map && form == Schema.Type.ARRAY) {
      reader = list(of(name, map.entry(), stored.getElementType()));
    } else if (type instanceof MapType map && form == Schema.Type.MAP) {
      // A map is encoded as an array of such records would be.
      List<Schema.Field> entry =
          List.of(
              new Schema.Field("key", Schema.create(Schema.Type.STRING)),
              new Schema.Field("value", stored.getValueType()));
      reader = list(of(name, map.entry(), Schema.createRecord("entry", null, null, false, entry)));
    }
    if (reader == null) {
      throw StoredFields.mismatch(file, name, type, stored.toString());
    }
    return reader;
  }

  private Reader record(String prefix, List<Field> wanted, Schema stored) {
    List<String> names = stored.getFields().stream().map(Schema.Field::name).toList();
    int[] places = wanted.stream().mapToInt(f -> StoredFields.indexOf(names, f.name())).toArray();
    // Each step decodes or skips one stored field, into the struct's member that it knows.
    List<Reader> plan = new ArrayList<>();
    for (Schema.Field field : stored.getFields()) {
      int[] members =
          IntStream.range(0, places.length).filter(i -> places[i] == field.pos()).toArray();
      if (members.length == 0) {
        AvroSkipper unwanted = new AvroSkipper(field.schema());
        plan.add((in, out) -> unwanted.skip(in));
      }
      // A field that is asked for twice, such as a key that also orders the records, is read twice.
      for (int member : members) {
        Reader value = of(prefix + field.name(), wanted.get(member).type(), field.schema());
        boolean rewinds = member != members[members.length - 1];
        plan.add(
            (in, out) -> value.read(rewinds ? in.fork() : in, ((StructVector) out).member(member)));
      }
    }
    IntStream.range(0, places.length)
        .filter(member -> places[member] < 0)
        .forEach(member -> plan.add((in, out) -> ((StructVector) out).member(member).appendNull()));
    Reader[] steps = plan.toArray(Reader[]::new);
    return (in, out) -> {
      for (Reader step : steps) {
        step.read(in, out);
      }
      ((StructVector) out).advance(1);
    };
  }

  private static Reader list(Reader element) {
    return (in, out) -> {
      ListVector lists = (ListVector) out;
      int length = 0;
      for (int count = AvroSkipper.itemCount(in); count > 0; count = AvroSkipper.itemCount(in)) {
        for (; count > 0; count--, length++) {
          element.read(in, lists.elements());
        }
      }
      lists.appendList(length);
    };
  }

  private static @Nullable Reader atom(AtomicType type, Schema stored) {
    TypeKind kind = type.kind();
    Schema.Type form = stored.getType();
    LogicalType logical = stored.getLogicalType();
    if (kind == TypeKind.BOOLEAN && form == Schema.Type.BOOLEAN) {
      return (in, out) -> ((LongVector) out).append(in.readByte() == 1 ? 1 : 0);
    } else if (kind == TypeKind.FLOAT && form == Schema.Type.FLOAT) {
      return (in, out) ->
          ((LongVector) out).append(Encodings.encodeFloat(Float.intBitsToFloat(in.readInt())));
    } else if (kind == TypeKind.DOUBLE && form == Schema.Type.DOUBLE) {
      return (in, out) ->
          ((LongVector) out).append(Encodings.encodeDouble(Double.longBitsToDouble(in.readLong())));
    } else if ((kind.isInteger() && form == Schema.Type.LONG)
        || ((kind.isInteger() || kind == TypeKind.DATE || kind == TypeKind.TIME)
            && form == Schema.Type.INT)) {
      return (in, out) -> ((LongVector) out).append(in.readZigZag());
    } else if (kind.isTimestamp() && form == Schema.Type.LONG) {
      return timestamp(type, logical == null ? "" : logical.getName());
    } else if ((kind.isString() || kind.isBinary())
        && (form == Schema.Type.STRING || form == Schema.Type.BYTES)) {
      return (in, out) -> {
        int start = in.take(in.readZigZag());
        ((BytesVector) out).append(in.data(), start, in.position() - start);
      };
    } else if (kind == TypeKind.DECIMAL
        && logical instanceof LogicalTypes.Decimal decimal
        && decimal.getScale() == type.scale()) {
      return decimal(form == Schema.Type.FIXED ? stored.getFixedSize() : 0);
    }
    return null;
  }

  /** The unit is the file's, and the meaning the table's: Paimon swaps Avro's two meanings. */
  private static Reader timestamp(AtomicType type, String logicalType) {
    boolean isMicros =
        logicalType.endsWith("micros") || (logicalType.isEmpty() && type.precision() > 3);
    int nanosPerUnit = logicalType.endsWith("nanos") ? 1 : isMicros ? 1000 : NANOS_PER_MILLI;
    int unitsPerMilli = NANOS_PER_MILLI / nanosPerUnit;
    if (type.layout() == Layout.LONG) {
      int microsPerUnit = nanosPerUnit / 1000;
      return microsPerUnit > 0
          ? (in, out) -> ((LongVector) out).append(in.readZigZag() * microsPerUnit)
          : (in, out) -> ((LongVector) out).append(Math.floorDiv(in.readZigZag(), 1000));
    }
    return (in, out) -> {
      BytesVector times = (BytesVector) out;
      long units = in.readZigZag();
      int at = times.appendUnfilled(Encodings.NANO_TIMESTAMP_BYTES);
      Encodings.encodeNanoTimestamp(
          Math.floorDiv(units, unitsPerMilli),
          Math.floorMod(units, unitsPerMilli) * nanosPerUnit,
          times.data(),
          at);
    };
  }

  /** For big-endian two's complement of a fixed length or, if that is 0, of its own. */
  private static Reader decimal(int fixedLength) {

    return (in, out) -> {
      int start = in.take(fixedLength > 0 ? fixedLength : in.readZigZag());
      int length = in.position() - start;
      if (length == 0 || length > Math.max(fixedLength, Encodings.WIDE_DECIMAL_BYTES)) {
        throw new FormatException("a decimal has " + length + " bytes");
      }

      if (out instanceof BytesVector wide) {
        int at = wide.appendUnfilled(Encodings.WIDE_DECIMAL_BYTES);
        Encodings.encodeWideDecimal(in.data(), start, length, wide.data(), at);
      } else {
        long value = in.data()[start];
        for (int i = 1; i < length; i++) {
          value = value << Byte.SIZE | (in.data()[start + i] & 0xFF);
        }
        ((LongVector) out).append(value);
      }
    };
  }
}
