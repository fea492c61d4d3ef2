package io.millrace.core.value.cast;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.value.AtomicType;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import java.util.Arrays;

/** Prints values, and fits strings and bytes to a length. */
final class Texts {
  private Texts() {}

  static String print(Value value, AtomicType type) {
    return switch (type.kind()) {
      case BINARY, VARBINARY -> new String(value.asBytes(), UTF_8);
      case DATE, TIME, TIMESTAMP, TIMESTAMP_LTZ -> Times.print(value, type);
      default -> value.toText(type);
    };
  }

  /** Cuts to the type's length, in characters or bytes, and pads to a fixed one. */
  static Value fit(Value value, AtomicType to) {
    byte[] bytes = value.asBytes();
    int end = 0;
    int length = 0;
    while (end < bytes.length && length < to.precision()) {
      end++;
      length++;
      while (to.kind().isString() && end < bytes.length && (bytes[end] & 0xC0) == 0x80) {
        end++;
      }
    }
    boolean isFixed = to.kind() == TypeKind.CHAR || to.kind() == TypeKind.BINARY;
    byte[] fitted = Arrays.copyOf(bytes, isFixed ? end + to.precision() - length : end);
    Arrays.fill(fitted, end, fitted.length, (byte) (to.kind() == TypeKind.CHAR ? ' ' : 0));
    return Value.ofBytes(fitted);
  }
}
