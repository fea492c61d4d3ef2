package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.format.file.RowRanges;
import io.millrace.core.format.parquet.Annotation.Kind;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.value.AtomicType;
import io.millrace.core.value.ColumnStats;
import io.millrace.core.value.Layout;
import io.millrace.core.value.TypeKind;
import io.millrace.core.value.Value;
import io.millrace.core.value.vector.BytesVector;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Decodes the statistics of a top-level chunk, leaving out what cannot be trusted. */
final class ChunkStatistics {
  private final Chunk chunk;
  private final SchemaNode leaf;
  private final AtomicType type;
  private final Conversion conversion;
  private final boolean hasTypeOrder;
  private final boolean hasSignedOrder;
  private final boolean isTrusted;

  ChunkStatistics(Chunk chunk, AtomicType type, Conversion conversion) {
    this.chunk = chunk;
    this.leaf = chunk.leaf();
    this.type = type;
    this.conversion = conversion;
    Kind annotation = Annotation.of(leaf.element()).kind();
    // Bytes are ordered as numbers only if the file itself says that they are decimals.
    boolean ordersAlike =
        !leaf.holdsBytes()
            || (leaf.physicalType() != Type.INT96
                && annotation == (type.kind() == TypeKind.DECIMAL ? Kind.DECIMAL : Kind.PLAIN));
    hasTypeOrder = ordersAlike && chunk.file().hasTypeOrder(leaf);
    hasSignedOrder = !leaf.holdsBytes() && annotation != Kind.UNSIGNED;
    isTrusted = !chunk.file().mayMisstate(leaf);
  }

  ColumnStats ofChunk() {
    Statistics stored = chunk.metadata().getStatistics();
    if (stored == null || !isTrusted) {
      return new ColumnStats(null, null, nullCount(-1));
    }
    Long nullCount = nullCount(stored.isSetNull_count() ? stored.getNull_count() : -1);
    if (hasTypeOrder && stored.isSetMin_value() && stored.isSetMax_value()) {
      return bounds(stored.bufferForMin_value(), stored.bufferForMax_value(), nullCount);
    } else if (hasSignedOrder && stored.isSetMin() && stored.isSetMax()) {
      return bounds(stored.bufferForMin(), stored.bufferForMax(), nullCount);
    }
    return new ColumnStats(null, null, nullCount);
  }

  /** The statistics of each page of the page index; none if the file has none. */
  List<ColumnStats> ofPages() {
    Optional<ColumnIndex> found = isTrusted ? chunk.readColumnIndex() : Optional.empty();
    if (found.isEmpty() || chunk.pageIndex().isEmpty()) {
      return List.of();
    }
    ColumnIndex stored = found.get();
    RowRanges index = chunk.pageIndex().get().rows();
    check(stored.getNull_pagesSize() == index.size(), "its page indexes disagree");
    List<ColumnStats> pages = new ArrayList<>(index.size());
    for (int page = 0; page < index.size(); page++) {
      Long nullCount =
          nullCount(stored.isSetNull_counts() ? stored.getNull_counts().get(page) : -1);
      // A page that is marked as all null has no bounds. Some writers mark every page so when
      // statistics are off, which is why only the count is believed.
      pages.add(
          hasTypeOrder && !stored.getNull_pages().get(page)
              ? bounds(
                  stored.getMin_values().get(page), stored.getMax_values().get(page), nullCount)
              : new ColumnStats(null, null, nullCount));
    }
    return pages;
  }

  private @Nullable Long nullCount(long stored) {
    if (leaf.definition() == 0) {
      return 0L;
    }
    return stored < 0 ? null : stored;
  }

  private ColumnStats bounds(ByteBuffer min, ByteBuffer max, @Nullable Long nullCount) {
    Value least = decode(min);
    Value greatest = decode(max);
    // A writer that compares decimals as unsigned bytes gives itself away where signs are mixed.
    return least != null && greatest != null && least.compareTo(greatest) > 0
        ? new ColumnStats(null, null, nullCount)
        : new ColumnStats(least, greatest, nullCount);
  }

  private @Nullable Value decode(ByteBuffer bound) {
    byte[] bytes = new byte[bound.remaining()];
    bound.duplicate().get(bytes);
    int width = leaf.physicalType() == Type.BOOLEAN ? 1 : leaf.width();
    // A shortened bound still bounds strings, and nothing else.
    boolean isText = leaf.holdsBytes() && conversion == Conversion.NONE;
    if (!isText && width > 0 && bytes.length != width) {
      return null;
    }
    long[] slot = {
      switch (leaf.physicalType()) {
        case BOOLEAN -> bytes[0] & 1;
        case INT32, FLOAT -> ByteReader.intAt(bytes, 0);
        case INT64, DOUBLE -> ByteReader.longAt(bytes, 0);
        default -> BytesVector.slice(0, bytes.length);
      }
    };
    try {
      byte[] converted = conversion.apply(slot, 0, 1, bytes);
      return type.layout() == Layout.LONG ? Value.ofLong(slot[0]) : Value.ofBytes(converted);
    } catch (ArithmeticException outOfRange) {
      return null;
    }
  }
}
