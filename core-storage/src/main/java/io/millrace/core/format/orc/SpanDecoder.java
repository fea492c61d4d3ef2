package io.millrace.core.format.orc;

import io.millrace.core.format.file.FormatReader;
import io.millrace.core.format.file.StoredFields;
import io.millrace.core.value.Field;
import io.millrace.core.value.vector.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.io.filter.FilterContext;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.PositionProvider;
import org.apache.orc.impl.RecordReaderImpl;
import org.apache.orc.impl.SchemaEvolution;
import org.apache.orc.impl.TreeReaderFactory;
import org.apache.orc.impl.reader.tree.TypeReader;
import org.apache.orc.impl.reader.tree.TypeReader.ReadPhase;

/**
 * Cuts the wanted rows into spans with only short gaps, has the library decode each span whole, and
 * picks the wanted rows from it. Between spans it skips, or seeks to a stride by the row index.
 */
final class SpanDecoder implements FormatReader.Decoder {
  private static final int MAX_GAP_ROWS = 48;
  private static final int MAX_SPAN_ROWS = 16 * 1024;

  private final FilterContext everyRow = new VectorizedRowBatch(0, 0);
  private final OpenOrcFile file;
  private final List<Column> columns = new ArrayList<>();
  private final List<Integer> missingColumns = new ArrayList<>();
  private final StripeWeights weights;
  private int[] picks = new int[0];
  private int stripe = -1;
  private int stripeEnd;
  private int nextRow;

  /** One wanted column, where {@code included} marks the ids of its wanted parts. */
  private record Column(int position, BitSet included, TypeReader reader, VectorImport values) {}

  SpanDecoder(OpenOrcFile file, List<Field> fields, InstantShift shift) throws IOException {
    this.file = file;
    TypeDescription schema = file.schema();
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      int found = StoredFields.indexOf(schema.getFieldNames(), field.name());
      if (found < 0) {
        missingColumns.add(i);
      } else {
        TypeDescription stored = schema.getChildren().get(found);
        BitSet included = new BitSet();
        VectorImport values =
            new VectorImports(file.location(), shift, included)
                .of(field.name(), field.type(), stored);
        columns.add(new Column(i, included, reader(stored, included), values));
      }
    }
    weights = new StripeWeights(file, included(), MAX_GAP_ROWS);
  }

  /** The ids of the stored columns that it reads. */
  BitSet included() {
    BitSet all = new BitSet();
    columns.forEach(column -> all.or(column.included()));
    return all;
  }

  @Override
  public double bytesAt(int[] rows, int count) throws IOException {
    return weights.bytesAt(rows, count);
  }

  @Override
  public void decode(int[] rows, int count, Vector[] out) throws IOException {
    missingColumns.forEach(position -> out[position].appendNulls(count));
    if (picks.length < count) {
      picks = new int[count];
    }
    for (int from = 0; from < count && !columns.isEmpty(); ) {
      moveTo(rows[from]);
      int picked = pickSpan(rows, from, count);
      int length = picks[picked - 1] + 1;
      for (Column column : columns) {
        ColumnVector decoded = column.values().source();
        decoded.reset();
        decoded.ensureSize(length, false);
        column.reader().nextVector(decoded, null, length, everyRow, ReadPhase.ALL);
        column.values().append(picks, picked, out[column.position()]);
      }
      nextRow += length;
      from += picked;
    }
  }

  // Wall clocks come as if in UTC, and days and seconds as stored, whatever the file's calendar.
  private static TypeReader reader(TypeDescription column, BitSet included) throws IOException {
    boolean[] flags = new boolean[column.getMaximumId() + 1];
    included.stream().forEach(id -> flags[id] = true);
    return TreeReaderFactory.createTreeReader(
        column,
        new TreeReaderFactory.ReaderContext()
            .setSchemaEvolution(
                new SchemaEvolution(column, null, new Reader.Options().include(flags)))
            .fileFormat(OrcFile.Version.V_0_12)
            .useUTCTimestamp(true)
            .setProlepticGregorian(false, false));
  }

  /** Lists the rows of the span that begins at {@code rows[from]}, counted from its start. */
  private int pickSpan(int[] rows, int from, int to) {
    int first = rows[from];
    int limit = Math.min(stripeEnd - first, MAX_SPAN_ROWS);
    int count = 0;
    for (int last = 0; from + count < to; count++) {
      int pick = rows[from + count] - first;
      if (pick >= limit || pick - last > MAX_GAP_ROWS) {
        break;
      }
      picks[count] = pick;
      last = pick;
    }
    return count;
  }

  private void moveTo(int row) throws IOException {
    if (row >= stripeEnd) {
      stripe = file.stripeRows().partOf(row);
      nextRow = file.stripeRows().firstRow(stripe);
      stripeEnd = file.stripeRows().endRow(stripe);
      for (Column column : columns) {
        column.reader().startStripe(file.stripe(stripe), ReadPhase.ALL);
      }
    }
    if (file.stride() > 0) {
      int stride = (row - file.stripeRows().firstRow(stripe)) / file.stride();
      int strideStart = file.stripeRows().firstRow(stripe) + stride * file.stride();
      if (strideStart - nextRow > MAX_GAP_ROWS && seek(stride)) {
        nextRow = strideStart;
      }
    }
    if (row > nextRow) {
      for (Column column : columns) {
        column.reader().skipRows(row - nextRow, ReadPhase.ALL);
      }
      nextRow = row;
    }
  }

  /** False if the stripe has no row index. */
  private boolean seek(int stride) throws IOException {
    Stripe indexes = file.stripe(stripe);
    if (indexes.rowIndex(columns.get(0).reader().getColumnId()).getEntryCount() == 0) {
      return false;
    }
    PositionProvider[] positions = new PositionProvider[file.schema().getMaximumId() + 1];
    for (Column column : columns) {
      for (int id : column.included().stream().toArray()) {
        OrcProto.RowIndexEntry entry = indexes.rowIndex(id).getEntry(stride);
        positions[id] =
            entry.getPositionsCount() == 0
                ? new RecordReaderImpl.ZeroPositionProvider()
                : new RecordReaderImpl.PositionProviderImpl(entry);
      }
      column.reader().seek(positions, ReadPhase.ALL);
    }
    return true;
  }
}
