package io.millrace.core.format.log;

import static io.millrace.core.io.codec.FormatException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.MillraceException;
import io.millrace.core.format.file.StoredFields;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.ArrayType;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Field;
import io.millrace.core.value.Location;
import io.millrace.core.value.MapType;
import io.millrace.core.value.RowType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.VariantType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The columns of a log file, as its index records them. */
public final class LogSchema {
  // A kind is stored as its position here, so new ones go last.
  private static final List<TypeKind> KINDS =
      List.of(
          TypeKind.BOOLEAN,
          TypeKind.TINYINT,
          TypeKind.SMALLINT,
          TypeKind.INT,
          TypeKind.BIGINT,
          TypeKind.FLOAT,
          TypeKind.DOUBLE,
          TypeKind.DECIMAL,
          TypeKind.CHAR,
          TypeKind.VARCHAR,
          TypeKind.BINARY,
          TypeKind.VARBINARY,
          TypeKind.DATE,
          TypeKind.TIME,
          TypeKind.TIMESTAMP,
          TypeKind.TIMESTAMP_LTZ,
          TypeKind.ARRAY,
          TypeKind.MAP,
          TypeKind.MULTISET,
          TypeKind.ROW,
          TypeKind.VARIANT);
  private static final int MAX_DEPTH = 200;

  private LogSchema() {}

  /** The type of the elements of an array, or of the entries of a map. */
  public static DataType element(DataType list) {
    return list instanceof MapType map ? map.entry() : ((ArrayType) list).element();
  }

  /** The members of a struct or a variant. */
  public static List<Field> members(DataType struct) {
    return struct instanceof RowType row ? row.fields() : VariantType.MEMBERS;
  }

  /** The position of a field, as {@link StoredFields#indexOf} finds it, or -1. */
  public static int indexOf(List<Field> stored, String name) {
    return Field.named(stored, name).map(stored::indexOf).orElse(-1);
  }

  /**
   * Refuses to read values as a type that would give them another meaning. Parts are not checked.
   */
  public static void requireMatch(Location file, String name, DataType wanted, DataType stored) {
    boolean sameKind =
        wanted.kind() == stored.kind()
            || (wanted.kind().isString() && stored.kind().isString())
            || (wanted.kind().isBinary() && stored.kind().isBinary());
    if (!sameKind
        || wanted.layout() != stored.layout()
        || (wanted instanceof AtomicType atomic
            && atomic.scale() != ((AtomicType) stored).scale())) {
      throw StoredFields.mismatch(file, name, wanted, stored.toString());
    }
  }

  /** Whether the fields have the same ids and types in the same order, whatever their names. */
  static boolean areAlike(List<Field> some, List<Field> others) {
    ByteSink one = new ByteSink();
    ByteSink other = new ByteSink();
    write(some, false, 0, one);
    write(others, false, 0, other);
    return Arrays.equals(one.array(), 0, one.size(), other.array(), 0, other.size());
  }

  static void write(List<Field> fields, ByteSink out) {
    write(fields, true, 0, out);
  }

  static List<Field> read(ByteReader in) {
    return readFields(in, 0);
  }

  private static void write(List<Field> fields, boolean named, int depth, ByteSink out) {
    out.putVarint(fields.size());
    for (Field field : fields) {
      byte[] name = field.name().getBytes(UTF_8);
      out.putZigZag(field.id());
      out.putSized(name, 0, named ? name.length : 0);
      write(field.type(), named, depth, out);
    }
  }

  private static void write(DataType type, boolean named, int depth, ByteSink out) {
    if (depth > MAX_DEPTH) {
      throw new MillraceException(
          "A log cannot store types nested more than %d deep. Flatten the column."
              .formatted(MAX_DEPTH));
    }
    out.write(KINDS.indexOf(type.kind()) << 1 | (type.nullable() ? 1 : 0));
    if (type instanceof AtomicType atomic) {
      out.putVarint(atomic.precision());
      out.putVarint(atomic.scale());
    } else if (type instanceof ArrayType array) {
      write(array.element(), named, depth + 1, out);
    } else if (type instanceof MapType map) {
      write(map.key(), named, depth + 1, out);
      write(map.value(), named, depth + 1, out);
    } else if (type instanceof RowType row) {
      write(row.fields(), named, depth + 1, out);
    }
  }

  private static List<Field> readFields(ByteReader in, int depth) {
    List<Field> fields = new ArrayList<>();
    for (int left = in.readVarInt(); left > 0; left--) {
      fields.add(
          new Field((int) in.readZigZag(), new String(in.readSized(), UTF_8), readType(in, depth)));
    }
    return fields;
  }

  private static DataType readType(ByteReader in, int depth) {
    int code = in.readByte();
    check(code >> 1 < KINDS.size() && depth <= MAX_DEPTH, "its index holds an unknown type");
    TypeKind kind = KINDS.get(code >> 1);
    boolean nullable = (code & 1) != 0;
    return switch (kind) {
      case ARRAY -> new ArrayType(readType(in, depth + 1), nullable);
      case MAP, MULTISET ->
          new MapType(kind, readType(in, depth + 1), readType(in, depth + 1), nullable);
      case ROW -> new RowType(readFields(in, depth + 1), nullable);
      case VARIANT -> new VariantType(nullable);
      default -> new AtomicType(kind, in.readVarInt(), in.readVarInt(), nullable);
    };
  }
}
