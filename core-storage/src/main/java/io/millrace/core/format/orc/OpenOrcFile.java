package io.millrace.core.format.orc;

import static io.millrace.core.io.codec.FormatException.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.file.FileTail;
import io.millrace.core.format.file.PartChecksums;
import io.millrace.core.format.file.RowRanges;
import io.millrace.core.format.orc.BlockStream.Decompressor;
import io.millrace.core.io.InputFile;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.fetch.Ranges;
import io.millrace.core.value.Location;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/**
 * An open file with its tail parsed, which all cursors share.
 *
 * <pre>
 * "ORC" | stripes | statistics of stripes | footer | postscript | 1 byte: the postscript's length
 * </pre>
 */
final class OpenOrcFile implements AutoCloseable {
  private static final int MAX_POSTSCRIPT_BYTES = 255;

  private final InputFile input;
  private final OrcProto.PostScript postscript;
  private final @Nullable Decompressor decompressor;
  private final PartChecksums checksums;
  private final long footerPosition;
  private final OrcProto.Footer footer;
  private final TypeDescription schema;
  private final RowRanges stripeRows;
  private final Map<Integer, Stripe> stripes = new HashMap<>();
  private OrcProto.@Nullable Metadata metadata;

  OpenOrcFile(InputFile input) throws IOException {
    this.input = input;
    check(input.length() > 0, "it is too short for an ORC file");
    FileTail tail = new FileTail(input, MAX_POSTSCRIPT_BYTES + 1);
    int postscriptLength = tail.last(1).readByte();
    ByteReader stored = tail.last(postscriptLength + 1L);
    postscript = OrcProto.PostScript.parseFrom(stored.part(postscriptLength).toBuffer());
    // The oldest writers put the magic only at the start.
    check(
        OrcFile.MAGIC.equals(
            postscript.hasMagic()
                ? postscript.getMagic()
                : new String(input.read(0, OrcFile.MAGIC.length()), UTF_8)),
        "it does not end as an ORC file does");
    checksums =
        tail.verifyFooter(
            postscript.getMetadataLength() + postscript.getFooterLength() + postscriptLength + 1);
    refuseIf(
        postscript.getUnknownFields().hasField(OrcProto.PostScript.COMPRESSION_FIELD_NUMBER),
        "the codec of this ORC file");
    CompressionKind codec = CompressionKind.valueOf(postscript.getCompression().name());
    refuseIf(codec == CompressionKind.BROTLI, "ORC files compressed with Brotli");
    decompressor =
        codec == CompressionKind.NONE
            ? null
            : new Decompressor(codec, postscript.getCompressionBlockSize());
    footerPosition = input.length() - 1 - postscriptLength - postscript.getFooterLength();
    footer = OrcProto.Footer.parseFrom(inTail(footerPosition, postscript.getFooterLength()));
    refuseIf(footer.getEncryption().getVariantsCount() > 0, "encrypted ORC files");
    refuseIf(postscript.getVersionCount() > 0 && postscript.getVersion(0) > 0, "ORC version 2");
    refuseIf(
        footer.getTypesList().stream().anyMatch(type -> type.getFieldNamesList().contains("")),
        "ORC files with a column that has no name");
    schema = FieldNames.schemaOf(footer.getTypesList());
    refuseIf(
        schema.getCategory() != TypeDescription.Category.STRUCT,
        "ORC files whose rows are not structs");
    refuseIf(footer.getNumberOfRows() > Integer.MAX_VALUE, "ORC files of over 2,147,483,647 rows");
    int[] firstRows = new int[footer.getStripesCount() + 1];
    for (int i = 0; i < footer.getStripesCount(); i++) {
      firstRows[i + 1] = Math.toIntExact(firstRows[i] + footer.getStripes(i).getNumberOfRows());
      refuseIf(firstRows[i + 1] <= firstRows[i], "ORC files with an empty stripe");
    }
    stripeRows = new RowRanges(firstRows);
    check(
        stripeRows.endRow() == footer.getNumberOfRows(),
        "its stripes and footer disagree on its rows");
  }

  Location location() {
    return input.location();
  }

  InputFile input() {
    return input;
  }

  TypeDescription schema() {
    return schema;
  }

  /** What the writer has noted in the footer under a key. */
  Optional<String> note(String key) {
    return footer.getMetadataList().stream()
        .filter(item -> item.getName().equals(key))
        .map(item -> item.getValue().toStringUtf8())
        .findFirst();
  }

  RowRanges stripeRows() {
    return stripeRows;
  }

  /** The rows between two entries of a row index; 0 if the file has none. */
  int stride() {
    return footer.getRowIndexStride();
  }

  boolean isFromJavaWriter() {
    return footer.getWriter() == OrcFile.WriterImplementation.ORC_JAVA.getId();
  }

  OrcFile.WriterVersion writerVersion() {
    return OrcFile.WriterVersion.from(
        OrcFile.WriterImplementation.from(footer.getWriter()), postscript.getWriterVersion());
  }

  void announceFooter(int number, Ranges ranges) {
    if (!stripes.containsKey(number)) {
      OrcProto.StripeInformation stripe = footer.getStripes(number);
      long position = stripe.getOffset() + stripe.getIndexLength() + stripe.getDataLength();
      ranges.add(0, position, position + stripe.getFooterLength());
    }
  }

  Stripe stripe(int number) throws IOException {
    Stripe stripe = stripes.get(number);
    if (stripe == null) {
      stripe = new Stripe(this, footer.getStripes(number));
      stripes.put(number, stripe);
    }
    return stripe;
  }

  /** A column's statistics in a stripe, which say nothing if the file has none. */
  OrcProto.ColumnStatistics statistics(int stripe, int column) throws IOException {
    if (metadata == null) {
      long length = postscript.getMetadataLength();
      metadata = OrcProto.Metadata.parseFrom(inTail(footerPosition - length, length));
    }
    // Without a row index, the Java writer counts no values and gathers no bounds.
    return stride() > 0 && stripe < metadata.getStripeStatsCount()
        ? metadata.getStripeStats(stripe).getColStats(column)
        : OrcProto.ColumnStatistics.getDefaultInstance();
  }

  BlockStream stream(long position, long length) throws IOException {
    return new BlockStream(input, position, length, decompressor, checksums);
  }

  @Override
  public void close() {
    try (input) {
      if (decompressor != null) {
        decompressor.close();
      }
    }
  }

  /** The tail has been verified as a whole. */
  private BlockStream inTail(long position, long length) throws IOException {
    return new BlockStream(input, position, length, decompressor, PartChecksums.NONE);
  }

  private void refuseIf(boolean isUsed, String feature) {
    if (isUsed) {
      throw new UnsupportedFeatureException(
          "read " + input.location(), feature, "Have another program rewrite the file.");
    }
  }
}
