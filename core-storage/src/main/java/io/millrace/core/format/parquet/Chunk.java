package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.UnknownFormatException;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.jspecify.annotations.Nullable;

/** One leaf column in one row group: the rows {@code [firstRow, endRow)} of the file. */
final class Chunk {
  // Below this, it matters little how the bytes are spread over the rows.
  private static final long MAX_EVEN_BYTES = 1 << 20;

  private final ParquetFile file;
  private final SchemaNode leaf;
  private final ColumnChunk stored;
  private final ColumnMetaData metadata;
  private final int firstRow;
  private final int endRow;
  private @Nullable PageIndex pageIndex;

  Chunk(ParquetFile file, SchemaNode leaf, ColumnChunk stored, int firstRow, int endRow) {
    if (!stored.isSetMeta_data() || stored.isSetFile_path()) {
      throw new UnknownFormatException("Parquet columns that lie in other files")
          .in(file.location());
    }
    this.file = file;
    this.leaf = leaf;
    this.stored = stored;
    this.metadata = stored.getMeta_data();
    this.firstRow = firstRow;
    this.endRow = endRow;
    check(metadata.getType() == leaf.physicalType(), "a column differs from the schema");
    long length = metadata.getTotal_compressed_size();
    check(
        start() > 0 && length > 0 && length <= file.input().length() - start(),
        "a column lies outside the file");
  }

  ParquetFile file() {
    return file;
  }

  SchemaNode leaf() {
    return leaf;
  }

  ColumnMetaData metadata() {
    return metadata;
  }

  int firstRow() {
    return firstRow;
  }

  int endRow() {
    return endRow;
  }

  int rowCount() {
    return endRow - firstRow;
  }

  /** The position of the first page, which is the dictionary if there is one. */
  long start() {
    long dictionary = metadata.getDictionary_page_offset();
    long data = metadata.getData_page_offset();
    return dictionary > 0 && dictionary < data ? dictionary : data;
  }

  long end() {
    return start() + metadata.getTotal_compressed_size();
  }

  /** The stored size of the dictionary page; 0 if there is none or the metadata does not tell. */
  long dictionaryBytes() {
    long firstDataPage = pageIndex == null ? metadata.getData_page_offset() : pageIndex.start(0);
    return firstDataPage - start();
  }

  /** The size of all pages once they are decompressed. */
  long plainBytes() {
    return metadata.getTotal_uncompressed_size();
  }

  /** Whether there is a dictionary, as far as the metadata tells. */
  boolean hasDictionary() {
    List<Encoding> used = metadata.getEncodings();
    return (used.contains(Encoding.RLE_DICTIONARY) || used.contains(Encoding.PLAIN_DICTIONARY))
        && (dictionaryBytes() > 0 || (pageIndex().isPresent() && dictionaryBytes() > 0));
  }

  /** About what {@code rows[from..to)} have of the decompressed pages. */
  double pageBytesAt(int[] rows, int from, int to) {
    double all = (double) plainBytes();
    PageIndex pages = all <= MAX_EVEN_BYTES ? null : pageIndex().orElse(null);
    if (pages == null) {
      return all * (to - from) / rowCount();
    }
    // The index has only stored sizes. But writers end pages at about one plain size, so a page of
    // few rows has large ones, however well they compress.
    double usual = all / pages.rows().size();
    double expansion = all / (double) metadata.getTotal_compressed_size();
    return pages
        .rows()
        .bytesAt(
            rows,
            from,
            to,
            page -> Math.max(usual, expansion * (double) (pages.end(page) - pages.start(page))));
  }

  Optional<PageIndex> pageIndex() {
    if (pageIndex == null && stored.getOffset_index_length() > 0) {
      ByteReader bytes =
          readIndex(stored.getOffset_index_offset(), stored.getOffset_index_length());
      pageIndex = new PageIndex(Thrift.parse(new OffsetIndex(), bytes), this);
    }
    return Optional.ofNullable(pageIndex);
  }

  Optional<ColumnIndex> readColumnIndex() {
    if (stored.getColumn_index_length() <= 0) {
      return Optional.empty();
    }
    ByteReader bytes = readIndex(stored.getColumn_index_offset(), stored.getColumn_index_length());
    return Optional.of(Thrift.parse(new ColumnIndex(), bytes));
  }

  private ByteReader readIndex(long position, int length) {
    byte[] bytes = file.input().read(position, length);
    file.checksums().verify(position, bytes, 0, length, "a page index");
    return new ByteReader(bytes);
  }
}
