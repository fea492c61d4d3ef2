package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.file.FileTail;
import io.millrace.core.format.file.PartChecksums;
import io.millrace.core.format.file.RowRanges;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.Compressor;
import io.millrace.core.io.codec.FormatException;
import io.millrace.core.value.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.roaringbitmap.RoaringBitmap;

/** What the cursors and the pruner of one open file share: its schema, chunks and codecs. */
final class ParquetFile implements AutoCloseable {
  private static final Pattern ARROW_BEFORE_12 =
      Pattern.compile("parquet-cpp( |-arrow version (\\d|10|11)\\.)");

  private final InputFile input;
  private final PartChecksums checksums;
  private final String writer;
  private final Compressor compressor = new Compressor();
  private final SchemaNode schema;
  private final List<ColumnOrder> columnOrders;
  private final List<RowGroup> groups;
  private final RowRanges groupRows;
  private final Map<Long, Chunk> chunks = new HashMap<>();

  ParquetFile(InputFile input) {
    Footer footer = Footer.of(input);
    FileMetaData metadata = footer.metadata();
    this.input = input;
    checksums = footer.checksums();
    writer = metadata.isSetCreated_by() ? metadata.getCreated_by() : "";

    schema = SchemaNode.parse(metadata.getSchema());
    columnOrders = metadata.isSetColumn_orders() ? metadata.getColumn_orders() : List.of();
    groups = metadata.getRow_groups().stream().filter(group -> group.getNum_rows() != 0).toList();
    int[] firstRows = new int[groups.size() + 1];
    if (metadata.getNum_rows() > Integer.MAX_VALUE) {
      throw new UnsupportedFeatureException(
          "read " + location(),
          "files of more than " + Integer.MAX_VALUE + " rows",
          "Rewrite the table with a lower 'target-file-size'.");
    }
    for (int i = 0; i < groups.size(); i++) {
      long rows = groups.get(i).getNum_rows();
      check(rows > 0 && rows <= metadata.getNum_rows() - firstRows[i], "its row counts disagree");
      firstRows[i + 1] = firstRows[i] + (int) rows;
    }
    groupRows = new RowRanges(firstRows);
    check(rowCount() == metadata.getNum_rows(), "its row counts disagree");
  }

  InputFile input() {
    return input;
  }

  Location location() {
    return input.location();
  }

  PartChecksums checksums() {
    return checksums;
  }

  Compressor compressor() {
    return compressor;
  }

  SchemaNode schema() {
    return schema;
  }

  int rowCount() {
    return groupRows.endRow();
  }

  /** Those of all values and levels. */
  Set<Encoding> encodings() {
    return groups.stream()
        .flatMap(group -> group.getColumns().stream())
        .flatMap(chunk -> chunk.getMeta_data().getEncodings().stream())
        .collect(Collectors.toSet());
  }

  /** False for a file that was adopted as it was, although Paimon may misread it. */
  boolean suitsPaimon(List<String> columns) {
    return schema.name().equals("paimon_schema")
        || (schema.children().stream().map(SchemaNode::name).toList().containsAll(columns)
            && Portability.of(input, groups, schema));
  }

  /** Whether the writer declares that a leaf's bounds follow the order of its type. */
  boolean hasTypeOrder(SchemaNode leaf) {
    return leaf.column() < columnOrders.size() && columnOrders.get(leaf.column()).isSetTYPE_ORDER();
  }

  /**
   * Until release 12, Arrow's C++ writer, which pandas uses, could order decimals wrongly, and miss
   * nulls and values of categorical strings.
   */
  boolean mayMisstate(SchemaNode leaf) {
    return leaf.holdsBytes() && ARROW_BEFORE_12.matcher(writer).lookingAt();
  }

  /** The part of a leaf column that holds a row. */
  Chunk chunkAt(SchemaNode leaf, int row) {
    return chunk(leaf, groupRows.partOf(row));
  }

  /** The parts of a leaf column that hold any of some rows. */
  List<Chunk> chunksWith(SchemaNode leaf, RoaringBitmap rows) {
    return IntStream.of(groupRows.holding(rows)).mapToObj(group -> chunk(leaf, group)).toList();
  }

  private Chunk chunk(SchemaNode leaf, int group) {
    return chunks.computeIfAbsent(
        (long) group << Integer.SIZE | leaf.column(),
        key ->
            new Chunk(
                this,
                leaf,
                groups.get(group).getColumns().get(leaf.column()),
                groupRows.firstRow(group),
                groupRows.endRow(group)));
  }

  @Override
  public void close() {
    try (input) {
      compressor.close();
    }
  }

  /** The end of a file: the metadata, its length in four bytes, and four of magic. */
  record Footer(FileMetaData metadata, PartChecksums checksums) {
    private static final int MAGIC = 0x31524150; // PAR1
    private static final int ENCRYPTED_MAGIC = 0x45524150; // PARE
    private static final int TRAILER_BYTES = 2 * Integer.BYTES;

    // Holds most footers with their checksums, so that one request is enough.
    private static final int FIRST_READ_BYTES = 16 * 1024;

    static Footer of(InputFile input) {
      long room = input.length() - TRAILER_BYTES - Integer.BYTES;
      check(room > 0, "it is too short to be a Parquet file");
      FileTail tail = new FileTail(input, FIRST_READ_BYTES);
      ByteReader trailer = tail.last(TRAILER_BYTES);
      int length = trailer.readInt();
      int magic = trailer.readInt();
      if (magic == ENCRYPTED_MAGIC) {
        throw encrypted(input);
      }
      check(magic == MAGIC, "it does not end as a Parquet file does");
      check(length > 0 && length <= room, "its footer is longer than the file");

      PartChecksums checksums = tail.verifyFooter((long) length + TRAILER_BYTES);
      ByteReader stored = tail.last((long) length + TRAILER_BYTES);
      FileMetaData metadata = new FileMetaData();
      try {
        Thrift.parse(metadata, stored.part(length));
      } catch (FormatException e) {
        throw Thrift.unlessUnknown(e, input.location());
      }
      if (metadata.isSetEncryption_algorithm()) {
        throw encrypted(input);
      }
      return new Footer(metadata, checksums);
    }

    private static UnsupportedFeatureException encrypted(InputFile input) {
      return new UnsupportedFeatureException(
          "read " + input.location(),
          "encrypted Parquet files",
          "Rewrite the table without encryption.");
    }
  }
}
