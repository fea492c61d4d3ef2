package io.millrace.core.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.value.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * Shortens the bounds of a column so that they still enclose its values. Text is handled as bytes,
 * because Spark's strings need not be valid UTF-8.
 *
 * @param length the most code points of text, or else bytes
 */
public record Truncation(boolean isText, int length) {
  public Value lowerBound(Value min) {
    return Value.ofBytes(Arrays.copyOf(min.asBytes(), prefixEnd(min.asBytes())));
  }

  /** Nothing if no value so short is above {@code max}. */
  public Optional<Value> upperBound(Value max) {
    byte[] bytes = max.asBytes();
    int end = prefixEnd(bytes);
    if (end == bytes.length) {
      return Optional.of(max);
    }
    for (int start = end - 1; start >= 0; start--) {
      if (beginsUnit(bytes[start])) {
        byte[] next = successor(bytes, start, end);
        Value bound =
            Value.ofBytes(
                ByteBuffer.allocate(start + next.length).put(bytes, 0, start).put(next).array());
        if (bound.compareTo(max) > 0) {
          return Optional.of(bound);
        }
        end = start;
      }
    }
    return Optional.empty();
  }

  private int prefixEnd(byte[] bytes) {
    int units = 0;
    for (int at = 0; at < bytes.length; at++) {
      if (beginsUnit(bytes[at]) && units++ == length) {
        return at;
      }
    }
    return bytes.length;
  }

  private boolean beginsUnit(byte first) {
    return !isText || (first & 0xC0) != 0x80;
  }

  /** The byte or code point after the given one. The greatest has none, and gives no greater. */
  private byte[] successor(byte[] bytes, int start, int end) {
    if (!isText) {
      return new byte[] {(byte) (bytes[start] + 1)};
    }
    int next = new String(bytes, start, end - start, UTF_8).codePointAt(0) + 1;
    if (next == Character.MIN_SURROGATE) {
      next = Character.MAX_SURROGATE + 1;
    }
    return Character.toString(Math.min(next, Character.MAX_CODE_POINT)).getBytes(UTF_8);
  }
}
