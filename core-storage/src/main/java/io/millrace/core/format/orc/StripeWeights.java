package io.millrace.core.format.orc;

import io.millrace.core.format.file.RowRanges;
import io.millrace.core.format.file.SortedInts;
import java.io.IOException;
import java.util.BitSet;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Weighs rows by the total lengths and the counts that the statistics of a file have. */
final class StripeWeights {
  // Below this, reading the row index costs more than an uneven stripe could.
  private static final long MAX_EVEN_BYTES = 64L << 20;

  private final OpenOrcFile file;
  private final int maxGapRows;
  private final int[] columns;

  /** Up to {@code maxGapRows} unwanted rows between two wanted ones are decoded too. */
  StripeWeights(OpenOrcFile file, BitSet included, int maxGapRows) {
    this.file = file;
    this.maxGapRows = maxGapRows;
    columns = included.stream().filter(id -> varies(file.schema().findSubtype(id))).toArray();
  }

  /** See {@link RowWeights}. */
  double bytesAt(int[] rows, int count) throws IOException {
    double bytes = 0;
    RowRanges stripes = file.stripeRows();
    for (int from = 0, to; from < count && columns.length > 0; from = to) {
      int stripe = stripes.partOf(rows[from]);
      int stride = file.stride() > 0 ? file.stride() : stripes.rowCount(stripe);
      int entry = (rows[from] - stripes.firstRow(stripe)) / stride;
      long first = stripes.firstRow(stripe) + (long) entry * stride;
      long end = Math.min(stripes.endRow(stripe), first + stride);
      to = SortedInts.endBelow(rows, from, count, end);
      int decoded = decodedRows(rows, from, to);
      for (int column : columns) {
        bytes += decoded * bytesPerRow(column, stripe, entry, end - first);
      }
    }
    return bytes;
  }

  private double bytesPerRow(int column, int stripe, int entry, long rowsOfEntry)
      throws IOException {
    int rows = file.stripeRows().rowCount(stripe);
    double all = bytes(file.statistics(stripe, column), rows);
    if (all > MAX_EVEN_BYTES) {
      OrcProto.RowIndex index = file.stripe(stripe).rowIndex(column);
      if (entry < index.getEntryCount()) {
        return bytes(index.getEntry(entry).getStatistics(), rowsOfEntry) / (double) rowsOfEntry;
      }
    }
    return all / rows;
  }

  private int decodedRows(int[] rows, int from, int to) {
    if (SortedInts.hasNoGaps(rows, from, to)) {
      return to - from;
    }
    int decoded = 1;
    for (int i = from + 1; i < to; i++) {
      int step = rows[i] - rows[i - 1];
      decoded += step <= maxGapRows ? step : 1;
    }
    return decoded;
  }

  private static double bytes(OrcProto.ColumnStatistics stored, long rows) {
    return (double) stored.getStringStatistics().getSum()
        + (double) stored.getBinaryStatistics().getSum()
        + (double) Math.max(0, stored.getNumberOfValues() - rows) * 2 * Long.BYTES;
  }

  private static boolean varies(TypeDescription column) {
    return switch (column.getCategory()) {
      case STRING, VARCHAR, CHAR, BINARY -> true;
      default -> isRepeated(column.getParent());
    };
  }

  private static boolean isRepeated(@Nullable TypeDescription parent) {
    return parent != null
        && (parent.getCategory() != TypeDescription.Category.STRUCT
            || isRepeated(parent.getParent()));
  }
}
