package io.millrace.core.format.log;

import static java.util.Objects.requireNonNull;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.DataType;
import io.millrace.core.value.Layout;
import io.millrace.core.value.Value;
import org.jspecify.annotations.Nullable;

/** The stored form of a column's null count and bounds. */
public final class StatsCodec {
  private static final int HAS_MIN = 1;
  private static final int HAS_MAX = 2;
  private static final int FLAG_BITS = 2;

  private StatsCodec() {}

  public static void write(ColumnStats stats, ByteSink out) {
    int flags = (stats.min() == null ? 0 : HAS_MIN) | (stats.max() == null ? 0 : HAS_MAX);
    out.putVarint(requireNonNull(stats.nullCount()) << FLAG_BITS | flags);
    write(stats.min(), out);
    write(stats.max(), out);
  }

  public static ColumnStats read(ByteReader in, DataType type) {
    long head = in.readVarLong();
    return new ColumnStats(
        (head & HAS_MIN) == 0 ? null : readValue(in, type),
        (head & HAS_MAX) == 0 ? null : readValue(in, type),
        head >>> FLAG_BITS);
  }

  /** The length of the bounds that are bytes. */
  static long boundBytes(ColumnStats stats) {
    return length(stats.min()) + length(stats.max());
  }

  private static long length(@Nullable Value bound) {
    return bound != null && bound.isBytes() ? bound.asBytes().length : 0;
  }

  private static void write(@Nullable Value bound, ByteSink out) {
    if (bound != null && bound.isBytes()) {
      out.putSized(bound.asBytes(), 0, bound.asBytes().length);
    } else if (bound != null) {
      out.putZigZag(bound.asLong());
    }
  }

  private static Value readValue(ByteReader in, DataType type) {
    return type.layout() == Layout.LONG
        ? Value.ofLong(in.readZigZag())
        : Value.ofBytes(in.readSized());
  }
}
