package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.decoding;

import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Type;

/**
 * Whether every release of Paimon reads another program's file rightly. Its readers were made for
 * its own files, and meet anything else with an error or with wrong values, so only what those have
 * will pass.
 */
final class Portability {
  /** What Paimon's own writer uses by default. */
  static final Set<Encoding> ENCODINGS =
      EnumSet.of(
          Encoding.PLAIN,
          Encoding.PLAIN_DICTIONARY,
          Encoding.RLE_DICTIONARY,
          Encoding.RLE,
          Encoding.BIT_PACKED);

  private static final Set<CompressionCodec> CODECS =
      EnumSet.of(
          CompressionCodec.UNCOMPRESSED,
          CompressionCodec.SNAPPY,
          CompressionCodec.GZIP,
          CompressionCodec.ZSTD);
  private static final int INT_DIGITS = 9;
  private static final int LONG_DIGITS = 18;

  private Portability() {}

  static boolean of(InputFile input, List<RowGroup> groups, SchemaNode root) {
    return root.children().stream().allMatch(Portability::isUsual)
        && groups.stream()
            .flatMap(group -> group.getColumns().stream())
            .allMatch(chunk -> chunk.isSetMeta_data() && isUsual(chunk.getMeta_data()))
        && groups.stream().allMatch(group -> hasAlignedPages(input, group));
  }

  private static boolean isUsual(SchemaNode node) {
    if (node.isRepeated()) {
      return false;
    } else if (node.isLeaf()) {
      return isUsualLeaf(node);
    }
    ConvertedType converted = node.element().getConverted_type();
    if (converted == ConvertedType.LIST) {
      return repeats(node, "list", List.of("element"));
    } else if (converted == ConvertedType.MAP) {
      return repeats(node, "key_value", List.of("key", "value"));
    }
    return node.children().stream().allMatch(Portability::isUsual);
  }

  private static boolean repeats(SchemaNode group, String name, List<String> parts) {
    SchemaNode entry = group.children().get(0);
    return entry.name().equals(name)
        && entry.children().stream().map(SchemaNode::name).toList().equals(parts)
        && entry.children().stream().allMatch(Portability::isUsual);
  }

  private static boolean isUsualLeaf(SchemaNode leaf) {
    Annotation annotation = Annotation.of(leaf.element());
    Type type = leaf.physicalType();
    int digits = leaf.element().getPrecision();
    return switch (annotation.kind()) {
      case PLAIN -> type != Type.FIXED_LEN_BYTE_ARRAY && type != Type.INT96;
      case TIMESTAMP -> annotation.size() == Annotation.MICROS;
      case DECIMAL ->
          type
              == (digits <= INT_DIGITS
                  ? Type.INT32
                  : digits <= LONG_DIGITS ? Type.INT64 : Type.FIXED_LEN_BYTE_ARRAY);
      case UNSIGNED, TIME, OPAQUE -> false;
    };
  }

  private static boolean isUsual(ColumnMetaData chunk) {
    // Without counts of its pages, a chunk does not tell whether RLE is for levels or for booleans.
    boolean hasUsualPages =
        chunk.isSetEncoding_stats()
            ? chunk.getEncoding_stats().stream()
                .noneMatch(
                    pages ->
                        pages.getPage_type() == PageType.DATA_PAGE_V2
                            || pages.getEncoding() == Encoding.RLE)
            : chunk.getType() != Type.BOOLEAN || !chunk.getEncodings().contains(Encoding.RLE);
    return hasUsualPages
        && CODECS.contains(chunk.getCodec())
        && ENCODINGS.containsAll(chunk.getEncodings());
  }

  /**
   * Under a filter, Paimon starts to read where a page of the tested column does. Release 1.0.0
   * gives wrong nested values if that is inside one of their pages.
   */
  private static boolean hasAlignedPages(InputFile input, RowGroup group) {
    List<ColumnChunk> nested = group.getColumns().stream().filter(Portability::isNested).toList();
    if (nested.isEmpty()) {
      return true;
    }
    Set<Long> starts = new HashSet<>();
    for (ColumnChunk chunk : group.getColumns()) {
      if (!isNested(chunk) && chunk.getColumn_index_length() > 0) {
        starts.addAll(laterPages(input, chunk));
      }
    }
    return starts.isEmpty()
        || nested.stream().allMatch(chunk -> laterPages(input, chunk).containsAll(starts));
  }

  private static boolean isNested(ColumnChunk chunk) {
    return chunk.getMeta_data().getPath_in_schemaSize() > 1;
  }

  /** The first row of each page but the first, as far as an index tells. */
  private static Set<Long> laterPages(InputFile input, ColumnChunk chunk) {
    if (chunk.getOffset_index_length() <= 0) {
      return Set.of();
    }
    byte[] bytes = input.read(chunk.getOffset_index_offset(), chunk.getOffset_index_length());
    OffsetIndex index =
        decoding(input.location(), () -> Thrift.parse(new OffsetIndex(), new ByteReader(bytes)));
    return index.getPage_locations().stream()
        .skip(1)
        .map(PageLocation::getFirst_row_index)
        .collect(Collectors.toSet());
  }
}
