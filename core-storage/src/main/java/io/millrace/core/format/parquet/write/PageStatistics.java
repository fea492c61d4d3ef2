package io.millrace.core.format.parquet.write;

import io.millrace.core.io.codec.ByteSink;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Encodings;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.FlatVector;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;

/** Turns exact statistics into those that Parquet stores, which no reader can misread. */
final class PageStatistics {
  static final int MAX_BOUND_BYTES = 64;

  private PageStatistics() {}

  /** Readers differ on whether bounds cover NaN, so a chunk that has one must get no bounds. */
  static boolean hasNaN(Leaf leaf, ColumnStats exact) {
    return switch (leaf.type().logical().kind()) {
      case FLOAT -> Value.ofFloat(Float.NaN).equals(exact.max());
      case DOUBLE -> Value.ofDouble(Double.NaN).equals(exact.max());
      default -> false;
    };
  }

  static Statistics<?> withoutBounds(Leaf leaf, long nullCount) {
    Statistics<?> statistics = Statistics.createStats(leaf.descriptor().getPrimitiveType());
    statistics.incrementNumNulls(nullCount);
    return statistics;
  }

  static Statistics<?> of(Leaf leaf, ColumnStats exact, long nullCount) {
    Statistics<?> statistics = withoutBounds(leaf, nullCount);
    if (exact.min() != null && exact.max() != null) {
      include(statistics, leaf.type(), exact.min(), /* upper= */ false);
      include(statistics, leaf.type(), exact.max(), /* upper= */ true);
    }
    return statistics;
  }

  private static void include(
      Statistics<?> statistics, PhysicalType type, Value bound, boolean upper) {
    PrimitiveType declared = statistics.type();
    long slot = bound.asLong();
    switch (declared.getPrimitiveTypeName()) {
      case BOOLEAN -> statistics.updateStats(slot != 0);
      case INT32 -> statistics.updateStats((int) slot);
      case INT64 -> statistics.updateStats(type.integer(slot));
      case FLOAT -> statistics.updateStats((float) coverZeros(Encodings.decodeFloat(slot), upper));
      case DOUBLE -> statistics.updateStats(coverZeros(Encodings.decodeDouble(slot), upper));
      case BINARY -> statistics.updateStats(shortened(declared, bound, upper));
      case FIXED_LEN_BYTE_ARRAY, INT96 -> statistics.updateStats(plain(type, bound));
    }
  }

  /** A bound of zero must enclose both zeros. */
  private static double coverZeros(double bound, boolean upper) {
    if (bound != 0) {
      return bound;
    }
    return upper ? 0.0 : -0.0;
  }

  /** Cut here and not only in the footer, so that buffered pages do not hold long values. */
  private static Binary shortened(PrimitiveType declared, Value bound, boolean upper) {
    BinaryTruncator truncator = BinaryTruncator.getTruncator(declared);
    Binary whole = Binary.fromConstantByteArray(bound.asBytes());
    Binary cut =
        upper
            ? truncator.truncateMax(whole, MAX_BOUND_BYTES)
            : truncator.truncateMin(whole, MAX_BOUND_BYTES);
    return Binary.fromConstantByteArray(cut.getBytes());
  }

  private static Binary plain(PhysicalType type, Value value) {
    FlatVector vector = type.newVector();
    vector.appendRepeated(value, 1);
    ByteSink out = new ByteSink();
    type.encodePlain(vector, 1, out);
    return Binary.fromConstantByteArray(out.array(), 0, out.size());
  }
}
