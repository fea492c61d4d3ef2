package io.millrace.core.format.parquet;

import static io.millrace.core.format.file.FormatException.check;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.file.PartChecksums;
import io.millrace.core.format.file.SortedInts;
import io.millrace.core.io.InputFile;
import io.millrace.core.value.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** What the cursors and the pruner of one open file share: its schema, chunks and codecs. */
final class ParquetFile implements AutoCloseable {
  private static final Pattern ARROW_BEFORE_12 =
      Pattern.compile("parquet-cpp( |-arrow version (\\d|10|11)\\.)");

  private final InputFile input;
  private final PartChecksums checksums;
  private final String writer;
  private final Decompressor decompressor;
  private final SchemaNode schema;
  private final List<ColumnOrder> columnOrders;
  private final List<RowGroup> groups;
  // The first row of each group, and then the row count.
  private final int[] firstRows;
  private final Map<Long, Chunk> chunks = new HashMap<>();

  ParquetFile(InputFile input, Footer footer) {
    FileMetaData metadata = footer.metadata();
    this.input = input;
    checksums = footer.checksums();
    writer = metadata.isSetCreated_by() ? metadata.getCreated_by() : "";
    decompressor = new Decompressor(input.location());
    schema = SchemaNode.parse(metadata.getSchema());
    columnOrders = metadata.isSetColumn_orders() ? metadata.getColumn_orders() : List.of();
    groups = metadata.getRow_groups().stream().filter(group -> group.getNum_rows() != 0).toList();
    firstRows = new int[groups.size() + 1];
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

  Decompressor decompressor() {
    return decompressor;
  }

  SchemaNode schema() {
    return schema;
  }

  int rowCount() {
    return firstRows[groups.size()];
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
    int group = SortedInts.lastAtMost(firstRows, row);
    return chunks.computeIfAbsent(
        (long) group << Integer.SIZE | leaf.column(),
        key ->
            new Chunk(
                this,
                leaf,
                groups.get(group).getColumns().get(leaf.column()),
                firstRows[group],
                firstRows[group + 1]));
  }

  @Override
  public void close() {
    try (input) {
      decompressor.close();
    }
  }
}
