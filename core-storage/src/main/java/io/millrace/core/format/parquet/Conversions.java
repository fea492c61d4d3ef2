package io.millrace.core.format.parquet;

import io.millrace.core.format.parquet.Annotation.Kind;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Location;
import org.apache.parquet.format.Type;

/** Decides how the physical values of a leaf become values of the table's type. */
record Conversions(
    SchemaNode leaf, Type physical, Annotation annotation, AtomicType type, Location file) {

  /** Fails if the node cannot hold values of the type. */
  static Conversion between(SchemaNode node, AtomicType type, Location file) {
    if (!node.isLeaf()) {
      throw node.mismatch(file, type);
    }
    return new Conversions(node, node.physicalType(), Annotation.of(node.element()), type, file)
        .choose();
  }

  private Conversion choose() {
    return switch (type.kind()) {
      case BOOLEAN -> only(physical == Type.BOOLEAN, Conversion.NONE);
      case TINYINT -> integer(Byte.SIZE);
      case SMALLINT -> integer(Short.SIZE);
      case INT, DATE -> integer(Integer.SIZE);
      case BIGINT -> integer(Long.SIZE);
      case FLOAT -> only(physical == Type.FLOAT, Conversion.FLOAT);
      case DOUBLE ->
          physical == Type.DOUBLE
              ? Conversion.DOUBLE
              : only(physical == Type.FLOAT, Conversion.FLOAT_TO_DOUBLE);
      case DECIMAL -> decimal();
      case TIME -> time();
      case TIMESTAMP, TIMESTAMP_LTZ -> timestamp();
      default -> only(isByteArray() && !is(Kind.DECIMAL), Conversion.NONE);
    };
  }

  private Conversion integer(int bits) {
    require(physical == Type.INT32 || (physical == Type.INT64 && bits == Long.SIZE));
    require(!is(Kind.DECIMAL) || annotation.size() == 0);
    if (!is(Kind.UNSIGNED)) {
      return Conversion.NONE;
    } else if (annotation.size() < bits) {
      return physical == Type.INT32 ? Conversion.UNSIGNED_INT_TO_LONG : Conversion.NONE;
    }
    return only(bits >= Integer.SIZE, Conversion.UNSIGNED_TO_SIGNED);
  }

  private Conversion decimal() {
    boolean wide = type.layout() == Layout.BYTES;
    if (is(Kind.UNSIGNED)) {
      require(type.scale() == 0);
      return wide
          ? only(physical == Type.INT64, Conversion.UNSIGNED_TO_WIDE_DECIMAL)
          : integer(Long.SIZE);
    }
    require(is(Kind.DECIMAL) ? annotation.size() == type.scale() : is(Kind.PLAIN));
    if (isByteArray()) {
      return wide ? Conversion.BYTES_TO_WIDE_DECIMAL : Conversion.BYTES_TO_LONG;
    }
    require(physical == Type.INT32 || physical == Type.INT64);
    return wide ? Conversion.LONG_TO_WIDE_DECIMAL : Conversion.NONE;
  }

  private Conversion time() {
    if (physical == Type.INT32) {
      return only(is(Kind.TIME) || is(Kind.PLAIN), Conversion.NONE);
    }
    require(physical == Type.INT64 && is(Kind.TIME));
    return switch (annotation.size()) {
      case Annotation.MILLIS -> Conversion.NONE;
      case Annotation.MICROS -> Conversion.DIVIDE_BY_THOUSAND;
      default -> Conversion.DIVIDE_BY_MILLION;
    };
  }

  private Conversion timestamp() {
    boolean wide = type.layout() == Layout.BYTES;
    if (physical == Type.INT96) {
      return wide ? Conversion.INT96_TO_NANO_TIMESTAMP : Conversion.INT96_TO_MICROS;
    }
    require(physical == Type.INT64 && (is(Kind.TIMESTAMP) || is(Kind.PLAIN)));
    int impliedUnit =
        !wide && type.precision() > Annotation.MILLIS ? Annotation.MICROS : Annotation.MILLIS;
    return switch (is(Kind.TIMESTAMP) ? annotation.size() : impliedUnit) {
      case Annotation.MILLIS ->
          wide ? Conversion.MILLIS_TO_NANO_TIMESTAMP : Conversion.MULTIPLY_BY_THOUSAND;
      case Annotation.MICROS -> wide ? Conversion.MICROS_TO_NANO_TIMESTAMP : Conversion.NONE;
      default -> wide ? Conversion.NANOS_TO_NANO_TIMESTAMP : Conversion.DIVIDE_BY_THOUSAND;
    };
  }

  private boolean isByteArray() {
    return physical == Type.BYTE_ARRAY || physical == Type.FIXED_LEN_BYTE_ARRAY;
  }

  private boolean is(Kind kind) {
    return annotation.kind() == kind;
  }

  private Conversion only(boolean possible, Conversion conversion) {
    require(possible);
    return conversion;
  }

  private void require(boolean possible) {
    if (!possible) {
      throw leaf.mismatch(file, type);
    }
  }
}
