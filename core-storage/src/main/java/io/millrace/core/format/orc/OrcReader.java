package io.millrace.core.format.orc;

import static io.millrace.core.io.codec.FormatException.decoding;

import io.millrace.core.format.file.ColumnCursor;
import io.millrace.core.format.file.FormatReader;
import io.millrace.core.format.file.RowRanges;
import io.millrace.core.format.file.StoredFields;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.fetch.Prefetch;
import io.millrace.core.io.fetch.Ranges;
import io.millrace.core.options.Options;
import io.millrace.core.value.Field;
import io.millrace.core.value.predicate.Predicate;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen columns of an ORC file at chosen rows. */
public final class OrcReader extends FormatReader {
  private final OpenOrcFile file;
  private final InstantShift shift;

  public OrcReader(InputFile input, Options options) throws IOException {
    super(input);
    file = new OpenOrcFile(input);
    shift = InstantShift.of(file, options);
  }

  @Override
  public int rowCount() {
    return file.stripeRows().endRow();
  }

  @Override
  public boolean hasColumn(String name) {
    return StoredFields.indexOf(file.schema().getFieldNames(), name) >= 0;
  }

  @Override
  public ColumnCursor columns(List<Field> columns, RoaringBitmap rows) {
    SpanDecoder decoder = decoding(input.location(), () -> new SpanDecoder(file, columns, shift));
    return Prefetch.ahead(
        cursor(decoder), input, ranges -> announce(decoder.included(), rows, ranges));
  }

  @Override
  public void close() {
    file.close();
  }

  @Override
  protected RoaringBitmap mayPass(Predicate.ColumnTest test, RoaringBitmap rows)
      throws IOException {
    int column = StoredFields.indexOf(file.schema().getFieldNames(), test.column().name());
    return new StridePruner(file, file.schema().getChildren().get(column), test, shift)
        .candidates(rows);
  }

  /** Announces the streams of some columns, in the stripes that hold wanted rows. */
  private void announce(BitSet columns, RoaringBitmap rows, Ranges ranges) {
    RowRanges all = file.stripeRows();
    int[] stripes = columns.isEmpty() ? new int[0] : all.holding(rows);
    // Only the stripes' footers tell where the streams are.
    Prefetch.start(
        input,
        footers -> IntStream.of(stripes).forEach(each -> file.announceFooter(each, footers)));
    for (int stripe : stripes) {
      decoding(input.location(), () -> file.stripe(stripe))
          .announce(columns, all.firstRow(stripe), all.endRow(stripe), rows, ranges);
    }
  }
}
