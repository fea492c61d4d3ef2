package io.millrace.core.format.parquet.write;

import io.millrace.core.format.file.Checksums;
import io.millrace.core.format.file.FileOutput;
import io.millrace.core.format.file.PartChecksums;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.ByteSink;
import java.io.IOException;
import java.util.Map;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Parquet's own checksums cover the bodies of pages. This writer adds {@link PartChecksums} for the
 * rest: the pages' headers, the page indexes and the footer.
 */
final class ChecksummingWriter extends ParquetFileWriter {
  private static final int NO_PADDING = 0;
  private static final int FOOTER_TRAILER_BYTES = 2 * Integer.BYTES;

  // A header has a few numbers, and any bounds are cut short.
  private static final int MAX_HEADER_BYTES = 1024;

  private final FileOutput stream;
  private final PartChecksums.Builder checksums = new PartChecksums.Builder();

  ChecksummingWriter(FileOutput stream, MessageType schema, long rowGroupBytes) throws IOException {
    super(
        new Target(stream),
        schema,
        ParquetFileWriter.Mode.CREATE,
        rowGroupBytes,
        NO_PADDING,
        /* columnIndexTruncateLength= */ PageStatistics.MAX_BOUND_BYTES,
        /* statisticsTruncateLength= */ PageStatistics.MAX_BOUND_BYTES,
        /* pageWriteChecksumEnabled= */ true);
    this.stream = stream;
  }

  @Override
  public void writeDictionaryPage(DictionaryPage page) throws IOException {
    long start = beginPage();
    super.writeDictionaryPage(page);
    endPage(start, page.getBytes());
  }

  @Override
  public void writeDataPage(
      int valueCount,
      int uncompressedPageSize,
      BytesInput bytes,
      Statistics<?> statistics,
      long rowCount,
      Encoding rlEncoding,
      Encoding dlEncoding,
      Encoding valuesEncoding)
      throws IOException {
    long start = beginPage();
    super.writeDataPage(
        valueCount,
        uncompressedPageSize,
        bytes,
        statistics,
        rowCount,
        rlEncoding,
        dlEncoding,
        valuesEncoding);
    endPage(start, bytes);
  }

  /** No offset leads to the footer, so it can make way for the checksums. */
  @Override
  public void end(Map<String, String> extraMetaData) throws IOException {
    long start = stream.getPos();
    stream.holdBack();
    super.end(extraMetaData);
    for (BlockMetaData group : getFooter().getBlocks()) {
      for (ColumnChunkMetaData chunk : group.getColumns()) {
        addIndex(chunk.getColumnIndexReference(), start);
        addIndex(chunk.getOffsetIndexReference(), start);
      }
    }
    ByteSink tail = stream.kept();
    int length =
        ByteReader.intAt(tail.array(), tail.size() - FOOTER_TRAILER_BYTES) + FOOTER_TRAILER_BYTES;

    stream.release(checksums, tail.size() - length);
  }

  private long beginPage() {
    stream.keep(MAX_HEADER_BYTES);
    return stream.getPos();
  }

  private void endPage(long start, BytesInput body) {
    long headerLength = stream.getPos() - start - body.size();
    if (headerLength > stream.kept().size()) {
      throw new IllegalStateException("A page has a header of " + headerLength + " bytes");
    }
    checksums.add(start, Checksums.of(stream.kept().array(), 0, (int) headerLength));
  }

  private void addIndex(@Nullable IndexReference index, long tailStart) {
    if (index != null) {
      int from = (int) (index.getOffset() - tailStart);
      checksums.add(
          index.getOffset(), Checksums.of(stream.kept().array(), from, index.getLength()));
    }
  }

  /** An open stream as parquet-java wants a file. */
  private record Target(FileOutput stream) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockSizeHint) {
      return stream;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
      return stream;
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
