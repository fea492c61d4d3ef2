package io.millrace.core.format.parquet;

import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * What a leaf's logical type, or the older converted type, says about reading its values.
 *
 * @param size the scale of a decimal, the bits of an unsigned number, or a time's fraction digits
 */
record Annotation(Kind kind, int size) {
  static final int MILLIS = 3;
  static final int MICROS = 6;
  static final int NANOS = 9;

  enum Kind {
    /** Nothing that changes the meaning or the order of the physical type. */
    PLAIN,
    UNSIGNED,
    DECIMAL,
    TIME,
    TIMESTAMP,
    /** Bytes with an order of their own. */
    OPAQUE
  }

  static Annotation of(SchemaElement element) {
    LogicalType logical = element.getLogicalType();
    if (logical == null) {
      return of(element.getConverted_type(), element.getScale());
    } else if (logical.isSetDECIMAL()) {
      return new Annotation(Kind.DECIMAL, logical.getDECIMAL().getScale());
    } else if (logical.isSetINTEGER() && !logical.getINTEGER().isIsSigned()) {
      return new Annotation(Kind.UNSIGNED, logical.getINTEGER().getBitWidth());
    } else if (logical.isSetTIME()) {
      return new Annotation(Kind.TIME, digits(logical.getTIME().getUnit()));
    } else if (logical.isSetTIMESTAMP()) {
      return new Annotation(Kind.TIMESTAMP, digits(logical.getTIMESTAMP().getUnit()));
    } else if (logical.isSetFLOAT16() || !logical.isSet()) {
      return new Annotation(Kind.OPAQUE, 0);
    }
    return of(element.getConverted_type(), element.getScale());
  }

  private static Annotation of(@Nullable ConvertedType converted, int scale) {
    if (converted == null) {
      return new Annotation(Kind.PLAIN, 0);
    }
    return switch (converted) {
      case DECIMAL -> new Annotation(Kind.DECIMAL, scale);
      case UINT_8 -> new Annotation(Kind.UNSIGNED, Byte.SIZE);
      case UINT_16 -> new Annotation(Kind.UNSIGNED, Short.SIZE);
      case UINT_32 -> new Annotation(Kind.UNSIGNED, Integer.SIZE);
      case UINT_64 -> new Annotation(Kind.UNSIGNED, Long.SIZE);
      case TIME_MILLIS -> new Annotation(Kind.TIME, MILLIS);
      case TIME_MICROS -> new Annotation(Kind.TIME, MICROS);
      case TIMESTAMP_MILLIS -> new Annotation(Kind.TIMESTAMP, MILLIS);
      case TIMESTAMP_MICROS -> new Annotation(Kind.TIMESTAMP, MICROS);
      case INTERVAL -> new Annotation(Kind.OPAQUE, 0);
      default -> new Annotation(Kind.PLAIN, 0);
    };
  }

  private static int digits(org.apache.parquet.format.TimeUnit unit) {
    if (unit.isSetMILLIS()) {
      return MILLIS;
    }
    return unit.isSetMICROS() ? MICROS : NANOS;
  }

  /** Words to follow the name of the physical type in a message. */
  String describe() {
    return switch (kind) {
      case PLAIN, OPAQUE -> "";
      case UNSIGNED -> " (unsigned, " + size + " bits)";
      case DECIMAL -> " (decimal of scale " + size + ")";
      case TIME -> " (time)";
      case TIMESTAMP -> " (timestamp)";
    };
  }
}
