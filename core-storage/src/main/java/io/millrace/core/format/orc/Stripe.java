package io.millrace.core.format.orc;

import io.millrace.core.io.fetch.Ranges;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.orc.OrcProto;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.StreamName;
import org.apache.orc.impl.reader.ReaderEncryption;
import org.apache.orc.impl.reader.StripePlanner;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A stripe's footer and indexes. It hands the library's column readers streams of their own. */
final class Stripe extends StripePlanner {
  private final OpenOrcFile file;
  private final OrcProto.StripeFooter footer;
  private final Map<StreamName, Extent> streams = new HashMap<>();
  private final Map<Integer, OrcProto.RowIndex> rowIndexes = new HashMap<>();

  private record Extent(long position, long length) {}

  Stripe(OpenOrcFile file, OrcProto.StripeInformation stripe) throws IOException {
    super(file.schema(), new ReaderEncryption(), null, file.writerVersion(), true, 0);
    this.file = file;
    long footerPosition = stripe.getOffset() + stripe.getIndexLength() + stripe.getDataLength();
    footer = OrcProto.StripeFooter.parseFrom(file.stream(footerPosition, stripe.getFooterLength()));
    long position = stripe.getOffset();
    for (OrcProto.Stream stream : footer.getStreamsList()) {
      streams.put(
          new StreamName(stream.getColumn(), stream.getKind()),
          new Extent(position, stream.getLength()));
      position += stream.getLength();
    }
    if (position != footerPosition) {
      throw new IOException("the streams of a stripe do not add up to its length");
    }
  }

  @Override
  public @Nullable InStream getStream(StreamName name) throws IOException {
    Extent extent = streams.get(name);
    return extent == null ? null : file.stream(extent.position(), extent.length());
  }

  @Override
  public OrcProto.ColumnEncoding getEncoding(int column) {
    return footer.getColumns(column);
  }

  @Override
  public String getWriterTimezone() {
    return footer.getWriterTimezone();
  }

  /** An entry for each stride, or none at all. */
  OrcProto.RowIndex rowIndex(int column) throws IOException {
    OrcProto.RowIndex index = rowIndexes.get(column);
    if (index == null) {
      InStream in = getStream(new StreamName(column, OrcProto.Stream.Kind.ROW_INDEX));
      index = in == null ? OrcProto.RowIndex.getDefaultInstance() : OrcProto.RowIndex.parseFrom(in);
      rowIndexes.put(column, index);
    }
    return index;
  }

  /** A filter for each stride, or none at all. */
  List<OrcProto.BloomFilter> bloomFilters(int column) throws IOException {
    InStream in = getStream(new StreamName(column, OrcProto.Stream.Kind.BLOOM_FILTER_UTF8));
    return in == null ? List.of() : OrcProto.BloomFilterIndex.parseFrom(in).getBloomFilterList();
  }

  /**
   * Announces what some columns need for the wanted rows, where it has {@code [firstRow, endRow)}.
   */
  void announce(BitSet columns, int firstRow, int endRow, RoaringBitmap rows, Ranges ranges) {
    long firstWanted = rows.nextValue(firstRow);
    boolean seeks = !rows.contains(firstRow, (long) endRow);
    streams.forEach(
        (name, extent) -> {
          if (!columns.get(name.getColumn())) {
            return;
          }
          long end = extent.position() + extent.length();
          if (isDictionary(name) || (seeks && name.getKind() == OrcProto.Stream.Kind.ROW_INDEX)) {
            ranges.add(firstWanted, extent.position(), end);
          } else if (StreamName.getArea(name.getKind()) == StreamName.Area.DATA) {
            ranges.addSpread(firstRow, endRow, extent.position(), end, rows);
          }
        });
  }

  private boolean isDictionary(StreamName name) {
    return name.getKind() == OrcProto.Stream.Kind.DICTIONARY_DATA
        || (name.getKind() == OrcProto.Stream.Kind.LENGTH
            && getEncoding(name.getColumn()).getDictionarySize() > 0);
  }
}
