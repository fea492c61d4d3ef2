package io.millrace.core.format.parquet;

import static io.millrace.core.io.codec.FormatException.check;

import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.file.Checksums;
import io.millrace.core.io.codec.ByteReader;
import io.millrace.core.io.codec.Compressor;
import io.millrace.core.io.codec.Compressor.Codec;
import io.millrace.core.io.codec.FormatException;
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
    if (header.isSetCrc()
        && Checksums.crc32(body.data(), body.position(), body.remaining()) != header.getCrc()) {
      throw new FormatException("a page of '" + chunk.leaf().name() + "' fails its checksum");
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
    int length = size() - levelBytes;
    check(
        length == 0 || decompress(codec, in, out, at + levelBytes, length) == length,
        "a page does not have the size that its header gives");
    return new ByteReader(out, at, size());
  }

  private int decompress(CompressionCodec codec, ByteReader in, byte[] out, int at, int size) {
    Compressor compressor = chunk.file().compressor();
    return switch (codec) {
      case UNCOMPRESSED, ZSTD, SNAPPY, GZIP, LZ4_RAW ->
          compressor.decompress(Codec.valueOf(codec.name()), in, out, at, size);
      // Early writers used this name for raw blocks.
      case LZ4 ->
          isFramed(in.fork(), size)
              ? framedLz4(in, out, at, size)
              : compressor.decompress(Codec.LZ4_RAW, in, out, at, size);
      default ->
          throw new UnsupportedFeatureException(
              "read " + chunk.file().location(),
              "the Parquet compression codec " + codec,
              "Rewrite the table with 'file.compression' set to zstd, snappy, lz4 or gzip.");
    };
  }

  private static boolean isFramed(ByteReader in, int size) {
    if (in.remaining() <= 2 * Integer.BYTES) {
      return false;
    }
    int frameSize = Integer.reverseBytes(in.readInt());
    int blockLength = Integer.reverseBytes(in.readInt());
    return frameSize > 0 && frameSize <= size && blockLength > 0 && blockLength <= in.remaining();
  }

  /** Hadoop's frames: each is its decompressed size, and blocks that follow their lengths. */
  private int framedLz4(ByteReader in, byte[] out, int at, int size) {
    int done = 0;
    while (done < size) {
      long frameEnd = (long) done + Integer.reverseBytes(in.readInt());
      while (done < frameEnd) {
        ByteReader block = in.part(Integer.reverseBytes(in.readInt()));
        done += decompress(CompressionCodec.LZ4_RAW, block, out, at + done, size - done);
      }
    }
    return done;
  }
}
