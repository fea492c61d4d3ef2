package io.millrace.core.format.parquet.write;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import io.millrace.core.UnsupportedFeatureException;
import io.millrace.core.format.file.ByteSink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Compresses the pages of one file, reusing its buffer and the native zstd context. */
final class PageCompressor implements AutoCloseable {
  enum Codec {
    ZSTD,
    SNAPPY,
    GZIP,
    LZ4_RAW,
    UNCOMPRESSED;

    static Codec named(String name, String optionKey) {
      return switch (name) {
        case "zstd" -> ZSTD;
        case "snappy" -> SNAPPY;
        case "gzip" -> GZIP;
        case "lz4", "lz4_raw" -> LZ4_RAW;
        case "none", "uncompressed" -> UNCOMPRESSED;
        default ->
            throw new UnsupportedFeatureException(
                "write a Parquet file",
                "the codec '%s' (option '%s')".formatted(name, optionKey),
                "Use one of: zstd, snappy, gzip, lz4, none.");
      };
    }
  }

  private final Codec codec;
  private final int zstdLevel;
  private final ByteSink buffer = new ByteSink();
  private @Nullable ZstdCompressCtx zstd;

  PageCompressor(Codec codec, int zstdLevel) {
    this.codec = codec;
    this.zstdLevel = zstdLevel;
  }

  CompressionCodecName codecName() {
    return CompressionCodecName.valueOf(codec.name());
  }

  byte[] compress(ByteSink page) throws IOException {
    byte[] in = page.array();
    int length = page.size();
    return switch (codec) {
      case ZSTD -> zstd(in, length);
      case SNAPPY -> snappy(in, length);
      case GZIP -> gzip(in, length);
      case LZ4_RAW -> lz4(in, length);
      case UNCOMPRESSED -> Arrays.copyOf(in, length);
    };
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
      zstd = null;
    }
  }

  private byte[] zstd(byte[] in, int length) {
    if (zstd == null) {
      zstd = new ZstdCompressCtx().setLevel(zstdLevel);
    }
    byte[] out = buffer.reserve(Zstd.compressBound(length));
    return Arrays.copyOf(out, zstd.compressByteArray(out, 0, out.length, in, 0, length));
  }

  private byte[] snappy(byte[] in, int length) throws IOException {
    byte[] out = buffer.reserve(Snappy.maxCompressedLength(length));
    return Arrays.copyOf(out, Snappy.compress(in, 0, length, out, 0));
  }

  private byte[] lz4(byte[] in, int length) {
    LZ4Compressor lz4 = LZ4Factory.fastestInstance().fastCompressor();
    byte[] out = buffer.reserve(lz4.maxCompressedLength(length));
    return Arrays.copyOf(out, lz4.compress(in, 0, length, out, 0));
  }

  private static byte[] gzip(byte[] in, int length) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream(length / 4);
    try (GZIPOutputStream gzip = new GZIPOutputStream(out, 8192)) {
      gzip.write(in, 0, length);
    }
    return out.toByteArray();
  }
}
