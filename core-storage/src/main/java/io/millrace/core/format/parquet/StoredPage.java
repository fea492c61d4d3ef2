package io.millrace.core.format.parquet;

import static io.millrace.core.format.file.FormatException.check;

import io.millrace.core.format.file.ByteReader;
import io.millrace.core.format.file.FormatException;
import java.util.zip.CRC32;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;

/** A page as it lies in the file. Its body is valid until the next page is fetched. */
record StoredPage(Chunk chunk, PageHeader header, ByteReader body) {
  StoredPage {
    int size = header.getUncompressed_page_size();
    check(
        size >= 0 && size <= chunk.metadata().getTotal_uncompressed_size(),
        "a page is larger than its column");
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body.data(), body.position(), body.remaining());
      if ((int) crc.getValue() != header.getCrc()) {
        throw new FormatException("a page of '" + chunk.leaf().name() + "' fails its checksum");
      }
    }
  }

  /** The size after decompression. */
  int size() {
    return header.getUncompressed_page_size();
  }

  /** Puts the content in {@code out}, which must have room for it and for the padding. */
  ByteReader decompress(byte[] out, int at) {
    CompressionCodec codec = chunk.metadata().getCodec();
    ByteReader in = body.fork();
    int levelBytes = 0;
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    if (v2 != null) {
      // Version 2 never compresses the levels, and may leave the values as they are too.
      levelBytes = v2.getRepetition_levels_byte_length() + v2.getDefinition_levels_byte_length();
      check(levelBytes <= size(), "a page is shorter than its levels");
      System.arraycopy(in.data(), in.take(levelBytes), out, at, levelBytes);
      codec = v2.isIs_compressed() ? codec : CompressionCodec.UNCOMPRESSED;
    }
    chunk.file().decompressor().decompress(codec, in, out, at + levelBytes, size() - levelBytes);
    return new ByteReader(out, at, size());
  }
}
