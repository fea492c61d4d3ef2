package io.millrace.core.scan.fold;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.scan.fold.ValueAccumulator.Operator;
import io.millrace.core.value.Value;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/** The aggregate functions over text and serialized bitmaps. */
final class ValueOperators {
  private ValueOperators() {}

  static Operator join(String delimiter, boolean distinct) {
    Pattern splitter = Pattern.compile(Pattern.quote(delimiter));
    return (state, value) -> {
      String added = text(value);
      if (added.isBlank()) {
        return state;
      }
      String kept = state == null ? "" : text(state);
      if (kept.isBlank()) {
        return value;
      }
      if (!distinct) {
        return Value.ofString(kept + delimiter + added);
      }
      Set<String> seen = new HashSet<>(List.of(splitter.split(kept)));
      StringBuilder joined = new StringBuilder(kept);
      for (String piece : splitter.split(added)) {
        if (!piece.isBlank() && seen.add(piece)) {
          joined.append(delimiter).append(piece);
        }
      }
      return Value.ofString(joined.toString());
    };
  }

  static Value union32(@Nullable Value state, Value value) throws IOException {
    if (state == null) {
      return value;
    }
    RoaringBitmap union = new RoaringBitmap();
    RoaringBitmap added = new RoaringBitmap();
    union.deserialize(ByteBuffer.wrap(state.asBytes()));
    added.deserialize(ByteBuffer.wrap(value.asBytes()));
    union.or(added);
    union.runOptimize();
    ByteBuffer bytes = ByteBuffer.allocate(union.serializedSizeInBytes());
    union.serialize(bytes);
    return Value.ofBytes(bytes.array());
  }

  static Value union64(@Nullable Value state, Value value) throws IOException {
    if (state == null) {
      return value;
    }
    Roaring64Bitmap union = new Roaring64Bitmap();
    Roaring64Bitmap added = new Roaring64Bitmap();
    union.deserialize(new DataInputStream(new ByteArrayInputStream(state.asBytes())));
    added.deserialize(new DataInputStream(new ByteArrayInputStream(value.asBytes())));
    union.or(added);
    union.runOptimize();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    union.serialize(new DataOutputStream(bytes));
    return Value.ofBytes(bytes.toByteArray());
  }

  private static String text(Value value) {
    return new String(value.asBytes(), UTF_8);
  }
}
